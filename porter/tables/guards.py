"""`mappings/guards/`: the macros that code tests to learn what it is compiled for."""

from typing import Literal, NamedTuple

from porter.tables.tsv import Numbers, built_in


class PreferredVersions(NamedTuple):
    axis: Literal["arch", "toolkit"]
    values: Numbers


class StopMacro(NamedTuple):
    word: str


class Guard(NamedTuple):
    macro: str
    defined: Literal["device", "nvcc", "header", "never"]
    value: str
    twin: str


PREFERRED_VERSIONS = built_in("guards/preferred_versions", PreferredVersions)
STOP_MACROS = built_in("guards/stop_macros", StopMacro)
TESTED_MACROS = built_in("guards/tested_macros", Guard)
