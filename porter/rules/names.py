"""Toolkit names, renamed or reported as the tables say."""

import re
from collections.abc import Iterator
from functools import cache

from porter.model import Change, Code, Edit, Outcome, Remark, Span
from porter.rules import Stage, rule
from porter.tables import Mapping, Tables
from porter.unit import Unit

NO_EQUIVALENT = Code(
    "no-equivalent",
    "error",
    "A toolkit name or header has no equivalent in HIP.",
    "The port will not compile until this is replaced.",
    "Follow the message's advice. If you have a replacement of your own, give it in a --map table.",
    "cudnnHandle_t handle;",
)
API_DIFFERS = Code(
    "api-differs",
    "warning",
    "HIP has this name, but it does not behave quite as CUDA's does.",
    "The port compiles, and may still do something else.",
    "Check the use against the difference that the message names.",
)
NEEDS_NEWER_ROCM = Code(
    "needs-newer-rocm",
    "error",
    "The HIP equivalent of this name came after ROCm 6.4.",
    "porter has written the HIP name, which compiles only with the newer ROCm.",
    "Build with that ROCm and put `// porter: ignore[needs-newer-rocm]` on the line, or follow the"
    " message's advice.",
)

_QUALIFIED = re.compile(r"\w+(?:\s*::\s*\w+){0,5}")
_PART = re.compile(r"\w+")
_TOOLKIT_START = frozenset("cCnNoO")


@cache
def _namespaces(tables: Tables) -> frozenset[str]:
    return frozenset(key.partition("::")[0] for key in tables.name_set if "::" in key)


@cache
def _unsupported(tables: Tables, name: str) -> Mapping | None:
    return tables.unsupported(name)


@rule(languages=("cuda", "hip"), stage=Stage.QUALIFIED_NAMES)
def qualified_names(unit: Unit) -> Iterator[Outcome]:
    """Keys such as `thrust::cuda` and `cub::`."""
    source = unit.source
    for namespace in sorted(source.names & _namespaces(unit.tables)):
        for at in source.occurrences(namespace):
            if unit.is_free(at.start) and (found := _longest_key(unit, at)):
                yield from apply_row(unit, *found)


def _longest_key(unit: Unit, at: Span) -> tuple[Mapping, Span] | None:
    source = unit.source
    if source.follows(at.start, "::"):
        outer = source.word_before(source.skip_space_back(at.start) - 2)
        touches = source.code[at.start - 3 : at.start - 2] != " "
        if outer and touches and outer not in ("return", "namespace", "using"):
            return None
    match = _QUALIFIED.match(source.code, at.start)
    parts = list(_PART.finditer(source.code, *match.span())) if match else []
    names_namespace = source.word_before(at.start) == "namespace" or bool(
        re.search(r"namespace\s+\w+\s*=\s*(?:::)?$", source.code[max(0, at.start - 80) : at.start])
    )
    for count in range(len(parts), 0, -1):
        key, span = (
            "::".join(part[0] for part in parts[:count]),
            Span(at.start, parts[count - 1].end()),
        )
        row = unit.tables.name(key) if count > 1 else None
        if not row and (names_namespace or source.precedes(span.end, "::")):
            row = unit.tables.name(key + "::")
        if row:
            # A project may have a namespace `cuda` of its own, but only adds to `cub` or `thrust`.
            is_own = parts[0][0] == "cuda" and count == 1 and unit.ownership.declarations("cuda")
            if is_own or not unit.is_free(span.end - 1):
                return None
            return row._replace(cuda=key, hip=row.hip.removesuffix("::")), span
    return None


@rule(languages=("cuda", "hip"), stage=Stage.TABLES)
def table_names(unit: Unit) -> Iterator[Outcome]:
    source, tables = unit.source, unit.tables
    known = tables.name_set
    for name in sorted(n for n in source.names if n in known or n[0] in _TOOLKIT_START):
        row = tables.name(name) or _unsupported(tables, name)
        if not row or (row.status == "same" and row.hip == name and not row.needs):
            continue
        if unit.language == "hip" and (row.hip or not unit.scope.compiled_by_nvcc):
            continue
        for at in source.occurrences(name):
            if unit.is_free(at.start) and _is_toolkit_use(unit, row, at):
                yield from apply_row(unit, row, at)


def _is_toolkit_use(unit: Unit, row: Mapping, at: Span) -> bool:
    source = unit.source
    if unit.ownership.is_own(row.cuda, at, replaceable=bool(row.hip)):
        return False
    if row.hip.endswith(f"::{row.cuda}") and source.code.endswith(row.hip, 0, at.end):
        return False
    if directive := source.directive_at(at.start):
        macro = source.macro_at(at.start)
        if macro and row.cuda in (macro.parameters or ()):
            return False
        if macro and (source.follows(at.start, "##") or source.precedes(at.end, "##")):
            return False
        if macro is None and not row.hip.isidentifier() and directive.name != "pragma":
            return False  # a test of a missing macro is false, which is what it asks
    if "::" in row.hip:
        # A stand-in's own declaration cannot take a qualified name.
        declarations = unit.ownership.declarations(row.cuda)
        return not any(found.source is source and found.at == at for found in declarations)
    return True


def apply_row(unit: Unit, row: Mapping, at: Span) -> Iterator[Outcome]:
    if row.status == "same" and not row.hip:
        end = at.end + unit.source.text.startswith(" ", at.end)
        yield Change(at, f"HIP needs no {row.cuda}.", [Edit(Span(at.start, end), "")], row.needs)
    elif row.status != "none":
        edits = [Edit(at, row.hip)] if row.hip and row.hip != row.cuda else []
        if edits or row.needs:
            yield Change(at, _reason(row), edits, row.needs)
    if remark := remark_on(row, at):
        yield remark


def _reason(row: Mapping) -> str:
    if row.hip.startswith("porter::"):
        return f"HIP lacks {row.cuda}, or gives it another meaning; {row.hip} has CUDA's."
    return f"{row.cuda} is {row.hip or row.cuda} in HIP."


def remark_on(row: Mapping, at: Span) -> Remark | None:
    if row.status == "none":
        return NO_EQUIVALENT.at(at, f"`{row.cuda}` has no HIP equivalent. {row.advice}".strip())
    if row.status == "newer":
        message = f"`{row.cuda}` is `{row.hip}`, which ROCm 6.4 lacks. {row.advice}"
        return NEEDS_NEWER_ROCM.at(at, message.strip())
    if row.status == "differs":
        return API_DIFFERS.at(at, f"`{row.cuda}` differs in HIP. {row.advice}".strip())
    return None
