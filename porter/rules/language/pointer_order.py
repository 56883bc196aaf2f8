"""`pointer > 0`, which nvcc takes and clang refuses."""

import re
from collections.abc import Iterator

from porter.caches import per_source
from porter.model import Change, Outcome, Span, insertion
from porter.rules import rule
from porter.syntax.operands import operand_before
from porter.syntax.source import Source
from porter.unit import Unit

_ORDERED_WITH_NULL = re.compile(r"[<>]=?\s*(0|NULL|nullptr)\s*(?=[);?]|&&|\|\|)")
_AFTER_STAR = re.compile(r"\*\s*(?:(?:const|__restrict__)\s+)*([A-Za-z_]\w*)\s*[,;)=]")


@rule()
def pointer_order(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for match in _ORDERED_WITH_NULL.finditer(source.code):
        name = source.word_before(match.start())
        if not name or not unit.files.visible.holding(name).has_any(_may_be_pointer, name):
            continue
        operand = operand_before(source, match.start())
        if not operand or not source.follows(operand.start, "(", "&&", "||", "=", ";", "return"):
            continue
        if all(each.depth for each in unit.semantic.types_of(operand)):
            null, reason = Span(*match.span(1)), "clang orders a pointer only with a pointer."
            yield Change(null, reason, [insertion(null.start, "(void*)")]).for_both()


def _may_be_pointer(source: Source, name: str) -> bool:
    return name in _after_star(source)


@per_source
def _after_star(source: Source) -> set[str]:
    return set(_AFTER_STAR.findall(source.code))
