"""`pointer > 0`, which nvcc takes and clang refuses."""

from collections.abc import Iterator

from porter.caches import per_source
from porter.model import Change, Outcome, insertion
from porter.rules import rule
from porter.syntax.operands import operand_before, ordered_with_null
from porter.syntax.source import Source
from porter.unit import Unit


@rule(for_shared_headers=True)
def pointer_order(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for sign, null in ordered_with_null(source):
        name = source.word_before(sign)
        if not name or not unit.files.visible.holding(name).has_any(_may_be_pointer, name):
            continue
        operand = operand_before(source, sign)
        if not operand or not source.follows(operand.start, "(", "&&", "||", "=", ";", "return"):
            continue
        if all(each.depth for each in unit.semantic.types_of(operand)):
            reason = "clang orders a pointer only with a pointer."
            yield Change(null, reason, [insertion(null.start, "(void*)")]).for_both()


@per_source
def _may_be_pointer(source: Source, name: str) -> bool:
    return any(
        source.follows(at.start, "*", "const", "__restrict__") for at in source.occurrences(name)
    )
