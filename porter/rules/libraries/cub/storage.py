"""A block collective's storage that is used again with no barrier between."""

from collections.abc import Iterator
from itertools import pairwise

from porter.analysis.warp.synchronisation import barrier_helpers
from porter.model import Outcome, Span
from porter.rules import Stage, rule
from porter.rules.codes import API_DIFFERS
from porter.semantic.bindings import Binding
from porter.syntax.masking import words
from porter.unit import Unit


@rule("TempStorage", stage=Stage.SURVEY)
def reused_storage(unit: Unit) -> Iterator[Outcome]:
    """CUB asks for the barrier too, but code without it can work by luck on NVIDIA's GPUs."""
    source = unit.source
    for word in source.occurrences("TempStorage"):
        for storage in unit.semantic.declared_in(source.statement_at(word.start)):
            if (
                storage.reach
                and "__shared__" in storage.declaration.specifiers
                and _is_for_block(storage)
            ):
                uses = source.occurrences_in(
                    storage.declaration.name, Span(storage.at.end, storage.reach.end)
                )
                for first, second in pairwise(at for at in uses if source.precedes(at.end, ")")):
                    if not _may_be_apart(unit, Span(first.end, second.start)):
                        message = (
                            "this storage is used again with no barrier between, which races in"
                            " hipCUB; put `__syncthreads()` before this use"
                        )
                        yield API_DIFFERS.at(second, message)


def _is_for_block(storage: Binding) -> bool:
    return "warp" not in storage.declaration.type.lower()


def _may_be_apart(unit: Unit, between: Span) -> bool:
    """Whether a barrier stands between two uses, or they are alternatives."""
    names = set(words(unit.source.code_of(between)))
    has_barrier = any("sync" in name.lower() for name in names) or names & barrier_helpers(unit)
    return bool(has_barrier) or not names.isdisjoint(("else", "elif", "case", "return"))
