"""Warp matrix operations, which run as plain arithmetic. Their names are table rows."""

from collections.abc import Iterator

from porter.model import FindingKind, Outcome
from porter.rules import rule
from porter.unit import Unit

WMMA_EMULATED = FindingKind(
    "wmma-emulated",
    "warning",
    "Warp matrix operations run as plain arithmetic, not on AMD's matrix cores.",
    "Results agree with CUDA's up to rounding, but the kernel is far slower. Which matrix element"
    " `fragment.x[i]` holds differs from NVIDIA's, which CUDA leaves unspecified.",
    "For speed, rewrite the kernel with rocWMMA, whose fragments span a whole wavefront, or call"
    " hipBLASLt. Code that knows NVIDIA's layout of `x` must go through store_matrix_sync.",
    "wmma::mma_sync(c, a, b, c);",
)


@rule("mma_sync")
def matrix_products(unit: Unit) -> Iterator[Outcome]:
    calls = unit.calls(["mma_sync"])
    if calls and unit.files.mentioning("nvcuda"):
        yield WMMA_EMULATED.at(
            calls[0].name,
            "porter runs this file's WMMA as plain arithmetic, which is slow, and lays out"
            " `fragment.x` differently; for AMD's matrix cores, rewrite it with rocWMMA",
        )
