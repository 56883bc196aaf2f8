"""Python files that build, hold or define GPU code."""

import re
from collections.abc import Iterable

from porter.model import Outcome
from porter.rules import rule
from porter.unit import Unit

# Narrow, because most Python that says "cuda" only moves tensors, and needs nothing on ROCm.
_CONCERNS_US = (
    r"__global__|__device__|cpp_extension|nvrtc|\bcute\.|numba.*cuda|cuda\.jit|target ?= ?.cuda"
    r"|[\"'/](?:nvcc|nvidia-smi|ncu|nsys|nvprof|cuobjdump)[\"' ]"
    r"|(?:import|from) +(?:cupy|pycuda|cuda\b|cutlass|skcuda|pynvml|tensorrt)"
)


@rule(languages=("python",))
def python_file(unit: Unit) -> Iterable[Outcome]:
    if not re.search(_CONCERNS_US, unit.source.text):
        return ()
    from porter.analysis.python.port import port_python

    return port_python(unit)
