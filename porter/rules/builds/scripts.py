"""Makefiles and shell scripts."""

import re
from collections.abc import Iterable

from porter.model import Outcome
from porter.rules import rule
from porter.unit import Unit

_CUDA_WORD = (
    r"nvcc|NVCC|cuda|CUDA|nvidia|\.cu\b|x[ =]cu\b|sm_|gencode|-Xcompiler|fast.math"
    r"|-l(?:cu|nv|npp|nccl|ineinfo)|-Xptxas|rregcount|-rdc|-dc |--expt|-lambda|-arch[ =]"
    r"|nvc\+\+|nvfortran|nvprof|ncu|nsys|cuobjdump|compute-sanitizer"
)


@rule(languages=("make",))
def makefile(unit: Unit) -> Iterable[Outcome]:
    if not re.search(_CUDA_WORD, unit.source.text):
        return ()
    from porter.analysis.builds.dialects import MAKE
    from porter.analysis.builds.script_port import port_script
    from porter.buildfiles.make_syntax import parse_makefile

    return port_script(unit, parse_makefile, MAKE)


@rule(languages=("shell",))
def shell_script(unit: Unit) -> Iterable[Outcome]:
    if not re.search(_CUDA_WORD, unit.source.text):
        return ()
    from porter.analysis.builds.dialects import SHELL
    from porter.analysis.builds.script_port import port_script
    from porter.buildfiles.shell_syntax import parse_shell

    return port_script(unit, parse_shell, SHELL)
