"""Launches of more threads along x than ROCm can count."""

from collections.abc import Iterator

from porter.analysis.numbers.ranges import NATURAL, Estimator
from porter.analysis.sizes.launches import Sizes
from porter.analysis.warp.body import body_at
from porter.caches import per_source
from porter.model import FindingKind, Outcome, Span
from porter.rules import Stage, rule
from porter.semantic.places import Place
from porter.syntax.expressions import integer
from porter.syntax.source import Source
from porter.unit import Unit

GRID_TOO_LARGE = FindingKind(
    "grid-too-large",
    "warning",
    "A launch can have 2^32 threads or more along x.",
    "CUDA limits the number of blocks, to 2^31 - 1. ROCm limits blocks times threads, and refuses a"
    " larger launch, so the kernel does not run.",
    "Launch fewer blocks, and let each loop over its share of the work.",
    "kernel<<<5000000, 1024>>>(rows);",
)

_MOST_THREADS = (1 << 32) - 1
_MOST_BLOCKS = (1 << 31) - 1
_LARGEST_BLOCK = 1024
_DRIVER_LAUNCHES = ("cuLaunchKernel", "cuLaunchCooperativeKernel")


@rule(languages=("cuda", "hip"), stage=Stage.SURVEY)
def large_grids(unit: Unit) -> Iterator[Outcome]:
    shapes = [(site.at, site.grid, site.block) for site in Sizes(unit).launches]
    for call in unit.calls(_DRIVER_LAUNCHES):
        if len(call.arguments) > 4:
            shapes.append((call.name, call.arguments[1], call.arguments[4]))
    for at, grid, block in shapes:
        blocks = _most_along_x(unit, grid) if grid else 0
        if not block or blocks * _LARGEST_BLOCK <= _MOST_THREADS:
            continue
        if blocks * (threads := _most_along_x(unit, block) or _LARGEST_BLOCK) > _MOST_THREADS:
            yield GRID_TOO_LARGE.at(
                at,
                f"this can launch {blocks:,} blocks of {threads:,} threads, and ROCm refuses 2^32"
                " threads or more along x; launch fewer blocks, and loop in the kernel",
            )


def _most_along_x(unit: Unit, shape: Span) -> int:
    """The largest size that the code shows; 0 if it shows none."""
    source = unit.source
    known = unit.semantic.sizes.dimensions(source.code_of(shape), Place(source, shape.start))[0]
    body = body_at(unit, shape.start)
    if known is not None or not body or not _has_large_number(source):
        return known or 0
    sizes = Estimator(NATURAL).at(body, shape)
    # The ends of other ranges are often reached by no run.
    shown = (high for low, high in sizes if high in (low, _MOST_BLOCKS) and high <= _MOST_BLOCKS)
    return int(max(shown, default=0))


@per_source
def _has_large_number(source: Source) -> bool:
    """A quick test for anything that such a grid could come from."""
    numbers = (integer(word) or 0 for word in source.names if word[0].isdigit())
    is_shifted = any(f"<<{gap}{digit}" in source.code for gap in ("", " ") for digit in "23")
    is_named = not source.names.isdisjoint(("INT_MAX", "INT32_MAX", "maxGridSize"))
    return is_shifted or is_named or any(number >= 1_000_000 for number in numbers)
