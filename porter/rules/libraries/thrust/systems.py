"""`cuda::par` after `using namespace thrust`."""

from collections.abc import Iterator

from porter.model import Alias, Outcome, replace
from porter.rules import Stage, rule
from porter.unit import Unit

_MEMBERS = ("par", "par_nosync", "tag", "pointer", "allocator", "vector", "memory_resource")


@rule("cuda", stage=Stage.CONTEXT)
def thrust_systems(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for member in (at for name in _MEMBERS for at in source.occurrences(name)):
        if source.qualifier_of(member) != "cuda":
            continue
        at = source.occurrences_in(
            "cuda", source.statement_at(member.start)._replace(end=member.start)
        )
        for name in at[-1:]:
            if not source.follows(name.start, "::") and "thrust::cuda" in unit.semantic.full_names(
                name
            ):
                reason = "thrust::cuda is thrust::hip in rocThrust."
                yield replace(name, "thrust::hip", reason).unless(
                    Alias("thrust::cuda", "thrust::hip", "thrust")
                )
