"""`mappings/builds/`: what build files say of CUDA. Each table's comment explains its columns."""

from typing import Literal, NamedTuple

from porter.tables.guards import PREFERRED_VERSIONS
from porter.tables.tsv import Words, built_in


class CMakeName(NamedTuple):
    cuda: str
    hip: str
    kind: Words


class Flag(NamedTuple):
    nvcc: Words
    value: str
    hip: str
    distinct: bool
    finding: Literal["error", "warning", "note", ""]
    advice: str


class LinkLibrary(NamedTuple):
    cuda: str
    link: str
    package: str
    target: str
    library: str
    needed: bool


class Tool(NamedTuple):
    programs: Words
    advice: str


def with_version(text: str) -> str:
    """Builds are told of the toolkit that guards in sources are answered as first."""
    toolkit = next(row.values[0] for row in PREFERRED_VERSIONS if row.axis == "toolkit")
    return text.format(major=toolkit // 1000, minor=toolkit % 1000 // 10)


CMAKE_NAMES = built_in("builds/cmake_names", CMakeName)
FLAGS = built_in("builds/flags", Flag)
LINK_LIBRARIES = built_in("builds/link_libraries", LinkLibrary)
TOOLS = built_in("builds/tools", Tool)
