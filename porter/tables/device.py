"""`mappings/device/`: how device code differs in HIP, beyond its names."""

from typing import Literal, NamedTuple

from porter.tables.tsv import Words, WordSet, built_in


class CubDefaults(NamedTuple):
    name: str
    required: int
    defaults: Words


class IndexName(NamedTuple):
    role: Literal["lane", "warp", "thread"]
    pattern: str


class IntrinsicSummary(NamedTuple):
    names: Words
    crosses_lanes: bool
    summary: str


class Overload(NamedTuple):
    functions: WordSet
    types: WordSet
    headers: WordSet
    needs: WordSet


class Result(NamedTuple):
    pattern: str
    kind: Literal["integer", "float", "half", "operand"]
    values: Words


class SharedNames(NamedTuple):
    header: str
    guards: Words
    names: WordSet


class Supplier(NamedTuple):
    library: str
    header: str
    topics: WordSet
    brought_by: WordSet


class TakenName(NamedTuple):
    name: str
    kind: Literal["device", "builtin", "type", "macro"]


class TypeSize(NamedTuple):
    """Commas separate `types`, because a type can be several words."""

    size: int
    alignment: int
    integer: Literal["signed", "unsigned", ""]
    types: str


CUB_DEFAULTS = built_in("device/cub_defaults", CubDefaults)
INDEX_NAMES = built_in("device/index_names", IndexName)
INTRINSIC_SUMMARIES = built_in("device/intrinsic_summaries", IntrinsicSummary)
OVERLOADS = built_in("device/overloads", Overload)
RESULTS = built_in("device/results", Result)
SHARED_NAMES = built_in("device/shared_names", SharedNames)
SUPPLIERS = built_in("device/suppliers", Supplier)
TAKEN_NAMES = built_in("device/taken_names", TakenName)
TYPE_SIZES = built_in("device/type_sizes", TypeSize)
LEAKED_MACROS = [row.name for row in TAKEN_NAMES if row.kind == "macro"]
