"""`mappings/python/`: Python's packages for NVIDIA GPUs, and their calls that compile CUDA."""

from typing import Literal, NamedTuple

from porter.model import Severity
from porter.tables.tsv import Words, built_in


class Compiler(NamedTuple):
    call: str
    compiler: Literal["rtc", "hipcc"]
    source: Words
    body: Words
    options: Words


class Package(NamedTuple):
    module: str
    severity: Severity
    advice: str


class BuildOption(NamedTuple):
    keyword: str
    position: str
    words: Literal["nvcc", "any", "libraries"]


BUILD_OPTIONS = built_in("python/build_options", BuildOption)
COMPILERS = built_in("python/compilers", Compiler)
PACKAGES = built_in("python/packages", Package)
