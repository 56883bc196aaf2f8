"""CMakeLists.txt and `.cmake` files."""

import re
from collections.abc import Iterable

from porter.model import Outcome
from porter.rules import rule
from porter.unit import Unit

# A file with no CUDA word may still make a target of `.cu` files, or link a library, by a variable.
_MAY_CONCERN_CUDA = (
    r"CUDA|NVCC|NCCL|CUDNN|cuda_|/cuda|nvcc|nvidia|cudart|cublas|cufft|curand|cusparse|cusolver"
    r"|gencode|HIP_ARCH|-X|-lcu|sm_|fast_math|--expt"
)
_MAKES_TARGETS = r"add_(?:executable|library|module)|target_sources|link_libraries"


def _is_cmakes_own(path: str) -> bool:
    return bool(re.search(r"(?:^|/)FindCUDA(?:Toolkit)?(?:\.cmake$|/)", path))


@rule(languages=("cmake",), mode="plain")
def cmake(unit: Unit) -> Iterable[Outcome]:
    from porter.analysis.builds.stand_in import cmake_needs_stand_in

    if cmake_needs_stand_in(unit.project):
        return _switch(unit)
    text = unit.source.text
    if not re.search(_MAY_CONCERN_CUDA, text) and not re.search(_MAKES_TARGETS, text.lower()):
        return ()
    if _is_cmakes_own(unit.path):
        return ()
    from porter.analysis.builds.cmake.port import port_cmake

    return port_cmake(unit)


@rule(languages=("cmake",), mode="keep-cuda")
def cmake_switch(unit: Unit) -> Iterable[Outcome]:
    return _switch(unit)


def _switch(unit: Unit) -> Iterable[Outcome]:
    if _is_cmakes_own(unit.path):
        return ()
    from porter.analysis.builds.switch.cmake import switch_cmake

    return switch_cmake(unit)
