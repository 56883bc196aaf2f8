"""What PTX instructions compute, written from NVIDIA's manual and not from porter's tables.

A model takes an `Op` and its sources (ints, or floats for f32 and f64), and returns the bits of its
result, or a tuple of them. Its signature gives the types of the result and the sources: `T`, `U` and
`V` are the instruction's own, and `W` is twice as wide as `T`.
"""

from tests.ptx.manual import floats, integers, threads, video  # noqa: F401  they register models
from tests.ptx.manual.base import Op, as_type, find_model, is_float, width

__all__ = ["Op", "as_type", "find_model", "is_float", "width"]
