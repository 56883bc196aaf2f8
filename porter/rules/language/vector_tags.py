"""`struct float4`: HIP's vector types are aliases, and have no tag."""

from collections.abc import Iterator

from porter.analysis.host_compilers import host_units
from porter.model import Change, Edit, Outcome, Span
from porter.rules import rule
from porter.semantic.types import VECTORS
from porter.unit import Unit

_TAG = "struct "
_TEMPLATE = "template <typename, unsigned> struct HIP_vector_type;"


@rule(*VECTORS, languages=("cuda", "cpp"))
def vector_tags(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for name in sorted(source.names.intersection(VECTORS)):
        for at in source.occurrences(name):
            if source.follows(at.start, "struct") and _is_beside_stand_in(unit, name, at):
                continue
            if not source.code.endswith(_TAG, 0, at.start) or source.precedes(at.end, "{"):
                continue
            if not unit.sees_toolkit or not unit.is_use(name, at):
                continue
            keyword = Span(at.start - len(_TAG), at.start)
            if not source.code.startswith(";", at.end):
                reason = f"{name} is an alias in HIP, not a struct."
                yield Change(at, reason, [Edit(keyword, "")]).for_both()
            elif not source.word_before(keyword.start):
                reason = f"{name} is an alias in HIP, and cannot be declared ahead."
                whole = Span(keyword.start, at.end + 1)
                if _serves_code_with_no_toolkit(unit) and not name.startswith("cu"):
                    element, rank = VECTORS[name]
                    text = f"{_TEMPLATE} typedef HIP_vector_type<{element}, {rank}> {name};"
                    yield Change(at, reason, [Edit(whole, text)])
                else:
                    yield Change(at, reason, [Edit(whole, "")], ["<hip/hip_vector_types.h>"])


def _serves_code_with_no_toolkit(unit: Unit) -> bool:
    """A declaration ahead is how a header spares such code the toolkit."""
    return bool(host_units(unit, "c++")) and not host_units(unit, "c")


def _is_beside_stand_in(unit: Unit, name: str, at: Span) -> bool:
    """In the branch where the project defines the struct itself, for builds with no toolkit."""
    source = unit.source
    branches = [branch.body for _, branch in source.branches_at(at.start)][-1:]
    own = (region.body for region in source.outline.regions if region.name == name)
    return any(branch.holds(body) for body in own for branch in branches)
