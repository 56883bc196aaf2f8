"""`struct float4`: HIP's vector types are aliases, and have no tag."""

from collections.abc import Iterator

from porter.model import Change, Edit, Outcome, Span
from porter.rules import rule
from porter.semantic.types import VECTORS
from porter.unit import Unit

_TAG = "struct "


@rule(*VECTORS, languages=("cuda", "cpp"))
def vector_tags(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for name in sorted(source.names.intersection(VECTORS)):
        for at in source.occurrences(name):
            if not source.code.endswith(_TAG, 0, at.start) or source.precedes(at.end, "{"):
                continue
            if not unit.may_reach_nvcc or not unit.is_use(name, at):
                continue
            keyword = Span(at.start - len(_TAG), at.start)
            if not source.code.startswith(";", at.end):
                reason = f"{name} is an alias in HIP, not a struct."
                yield Change(at, reason, [Edit(keyword, "")]).for_both()
            elif not source.word_before(keyword.start):
                reason = f"{name} is an alias in HIP, and cannot be declared ahead."
                removal = Edit(Span(keyword.start, at.end + 1), "")
                yield Change(at, reason, [removal], ["<hip/hip_vector_types.h>"])
