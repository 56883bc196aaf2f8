"""The namespace `cuda`, which libcu++ shares with many projects, and WMMA.

The names themselves are table rows.
"""

import re
from collections.abc import Iterator

from porter.index.ownership import Declaration
from porter.model import Claim, Code, Outcome, replace
from porter.rules import Stage, rule
from porter.rules.groups.qualifiers import names_namespace, qualifier_of
from porter.unit import Unit

WMMA_EMULATED = Code(
    "wmma-emulated",
    "warning",
    "Warp matrix operations run as plain arithmetic, not on AMD's matrix cores.",
    "Results agree with CUDA's up to rounding, but the kernel is far slower. Which matrix element"
    " `fragment.x[i]` holds differs from NVIDIA's, which CUDA leaves unspecified.",
    "For speed, rewrite the kernel with rocWMMA, whose fragments span a whole wavefront, or call"
    " hipBLASLt. Code that knows NVIDIA's layout of `x` must go through store_matrix_sync.",
    "wmma::mma_sync(c, a, b, c);",
)

_MEMBER = re.compile(r"\s*::\s*(\w+)")


@rule("cuda", stage=Stage.CONTEXT)
def own_members(unit: Unit) -> Iterator[Outcome]:
    """Keeps the tables from a project's own `cuda::barrier`."""
    source = unit.source
    for at in source.occurrences("cuda"):
        member = _MEMBER.match(source.code, at.end)
        is_mapped = member and unit.tables.name(f"cuda::{member[1]}")
        if member and is_mapped and any(map(_is_in_cuda, unit.ownership.declarations(member[1]))):
            yield Claim(at)


def _is_in_cuda(declaration: Declaration) -> bool:
    around = [region.name for region in declaration.source.regions_at(declaration.at.start)]
    return bool(around) and around[-1].rpartition(":")[2].strip() == "cuda"


@rule("cuda", stage=Stage.CONTEXT)
def whole_namespace(unit: Unit) -> Iterator[Outcome]:
    """`using namespace cuda;` and aliases, where only libcu++ can be meant."""
    source = unit.source
    for at in source.occurrences("cuda"):
        if source.precedes(at.end, ";") and names_namespace(source, at):
            needs = sorted(_included_pieces(unit))
            if needs and not qualifier_of(source, at) and not unit.ownership.declarations("cuda"):
                yield replace(at, "porter::cuda", "HIP has no libcu++.", needs)


def _included_pieces(unit: Unit) -> set[str]:
    includes = (include for source in unit.scope.visible for include in source.includes)
    rows = filter(None, (unit.tables.header(include.header) for include in includes))
    return {need for row in rows if row.library == "libcudacxx" for need in row.needs}


@rule("mma_sync")
def matrix_products(unit: Unit) -> Iterator[Outcome]:
    calls = unit.calls(["mma_sync"])
    if calls and any(unit.scope.mentioning("nvcuda")):
        yield WMMA_EMULATED.at(
            calls[0].name,
            "porter runs this file's WMMA as plain arithmetic, which is slow, and lays out"
            " `fragment.x` differently; for AMD's matrix cores, rewrite it with rocWMMA",
        )
