"""Python files that build, hold or define GPU code."""

import re
from collections.abc import Iterable

from porter.analysis.pytorch import scripts
from porter.model import Outcome
from porter.rules import rule
from porter.unit import Unit

# Narrow, because most Python that says "cuda" only moves tensors, and needs nothing on ROCm.
# Each starts with a literal, which `re` finds many times as fast as one of several.
_CONCERNS_US = (
    *("__global__", "__device__", "cpp_extension", "nvrtc", r"cuda\.jit", r"cute\.(?<!\wcute\.)"),
    r"numba(?:(?!numba).)*?cuda",
    r"target ?= ?.cuda",
    "extra_cuda_cflags",
    *(
        rf"{program}(?<=[\"'/]{program})[\"' ]"
        for program in ("nvcc", "nvidia-smi", "ncu", "nsys", "nvprof", "cuobjdump")
    ),
    *(
        rf"{keyword} +(?:cupy|pycuda|cuda\b|cutlass|skcuda|pynvml|tensorrt)"
        for keyword in ("import", "from")
    ),
)


@rule(languages=("python",))
def python_file(unit: Unit) -> Iterable[Outcome]:
    if not any(re.search(pattern, unit.source.text) for pattern in _CONCERNS_US):
        if not scripts(unit.project):
            return ()
        from porter.analysis.python.signs import holds_build_options

        if not holds_build_options(unit):
            return ()
    from porter.analysis.python.port import port_python

    return port_python(unit)
