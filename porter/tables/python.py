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


COMPILERS = built_in("python/compilers", Compiler)
PACKAGES = built_in("python/packages", Package)
