"""Makefiles and shell scripts."""

import re
from collections.abc import Iterable

from porter.buildfiles import relocatable
from porter.languages import is_makefile_template
from porter.model import Outcome
from porter.rules import rule
from porter.unit import Unit

_CUDA_WORD = (
    r"nvcc|NVCC|cuda|CUDA|nvidia|\.cu\b|x[ =]cu\b|sm_|gencode|-Xcompiler|fast.math"
    r"|-l(?:cu|nv|npp|nccl|ineinfo)|-Xptxas|rregcount|--expt|-lambda|-arch[ =]"
    r"|gfx\d|nvc\+\+|nvfortran|nvprof|ncu|nsys|cuobjdump|compute-sanitizer"
)


def _may_concern_cuda(text: str) -> bool:
    return bool(re.search(_CUDA_WORD, text)) or relocatable.is_spelled_in(text)


def _is_left_to_configure(unit: Unit) -> bool:
    if not is_makefile_template(unit.path):
        return False
    from porter.analysis.builds.switch.autotools import is_under_switch

    return is_under_switch(unit.project, unit.path)


@rule(languages=("make",), mode="plain")
def makefile(unit: Unit) -> Iterable[Outcome]:
    from porter.analysis.builds.stand_in import make_needs_stand_in

    if _is_left_to_configure(unit):
        return ()
    if make_needs_stand_in(unit.project, unit.path):
        from porter.analysis.builds.switch.scripts import switch_script

        return switch_script(unit, "make")
    if not _may_concern_cuda(unit.source.text):
        return ()
    from porter.analysis.builds.dialects import MAKE
    from porter.analysis.builds.script_port import port_script

    return port_script(unit, MAKE)


@rule(languages=("shell",), mode="plain")
def shell_script(unit: Unit) -> Iterable[Outcome]:
    if not _may_concern_cuda(unit.source.text):
        return ()
    from porter.analysis.builds.dialects import SHELL
    from porter.analysis.builds.script_port import port_script

    return port_script(unit, SHELL)


@rule(languages=("make",), mode="keep-cuda")
def makefile_switch(unit: Unit) -> Iterable[Outcome]:
    """A Makefile with no CUDA word may still include one, or compile files that use CUDA."""
    if _is_left_to_configure(unit):
        return ()
    from porter.analysis.builds.switch.scripts import switch_script

    return switch_script(unit, "make")


@rule(languages=("shell",), mode="keep-cuda")
def shell_switch(unit: Unit) -> Iterable[Outcome]:
    text = unit.source.text
    if not _may_concern_cuda(text) and {"source", ".", "make", "gmake", "cmake"}.isdisjoint(
        text.split()
    ):
        return ()
    from porter.analysis.builds.switch.scripts import switch_script

    return switch_script(unit, "shell")


@rule(languages=("make",))
def makefile_template(unit: Unit) -> Iterable[Outcome]:
    if not _is_left_to_configure(unit):
        return ()
    from porter.analysis.builds.switch.autotools import port_makefile_template

    return port_makefile_template(unit)
