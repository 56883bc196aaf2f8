"""`__grid_constant__`, which HIP lacks. It only spares a copy of a const kernel parameter."""

from collections.abc import Iterator

from porter.model import Alias, Outcome, Span, replace
from porter.rules import rule
from porter.unit import Unit


@rule("__grid_constant__")
def grid_constant(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for start, end in unit.uses("__grid_constant__"):
        macro = source.macro_at(start)
        if source.directive_at(start) and not (macro and start >= macro.body.start):
            continue
        if source.text.startswith(" ", end):
            span = Span(start, end + 1)
        else:
            span = Span(start - (source.text[start - 1 : start] == " "), end)
        reason = "HIP has no __grid_constant__; the parameter stays const."
        yield replace(span, "", reason).unless(Alias("__grid_constant__", ""))
