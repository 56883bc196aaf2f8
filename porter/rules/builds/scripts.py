"""Makefiles and shell scripts."""

import re
from collections.abc import Iterable

from porter.buildfiles import relocatable
from porter.model import Outcome
from porter.rules import rule
from porter.unit import Unit

_CUDA_WORD = (
    r"nvcc|NVCC|cuda|CUDA|nvidia|\.cu\b|x[ =]cu\b|sm_|gencode|-Xcompiler|fast.math"
    r"|-l(?:cu|nv|npp|nccl|ineinfo)|-Xptxas|rregcount|--expt|-lambda|-arch[ =]"
    r"|nvc\+\+|nvfortran|nvprof|ncu|nsys|cuobjdump|compute-sanitizer"
)


def _may_concern_cuda(text: str) -> bool:
    return bool(re.search(_CUDA_WORD, text)) or relocatable.is_spelled_in(text)


@rule(languages=("make",))
def makefile(unit: Unit) -> Iterable[Outcome]:
    if not _may_concern_cuda(unit.source.text):
        return ()
    from porter.analysis.builds.dialects import MAKE
    from porter.analysis.builds.script_port import port_script

    return port_script(unit, MAKE)


@rule(languages=("shell",))
def shell_script(unit: Unit) -> Iterable[Outcome]:
    if not _may_concern_cuda(unit.source.text):
        return ()
    from porter.analysis.builds.dialects import SHELL
    from porter.analysis.builds.script_port import port_script

    return port_script(unit, SHELL)
