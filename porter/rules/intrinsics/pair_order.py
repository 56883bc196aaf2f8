"""`<` and its kin on pairs of bfloat16, which ROCm 6.4 gets wrong."""

from collections.abc import Iterator

from porter.model import Outcome, Span
from porter.rules import Stage, rule
from porter.rules.codes import API_DIFFERS
from porter.unit import Unit

_PAIRS = ("__nv_bfloat162", "nv_bfloat162")


@rule(stage=Stage.SURVEY)
def pair_order(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if not unit.files.visible.holding(*_PAIRS):
        return

    def is_compared(pair: Span) -> bool:
        return source.precedes(pair.end, "<", ">") and not source.precedes(pair.end, "<<", ">>")

    for pair in unit.semantic.expressions_of(_PAIRS, is_compared):
        sign = source.skip_space(pair.end)
        yield API_DIFFERS.at(
            Span(pair.start, sign + 1 + source.code.startswith("=", sign + 1)),
            "ROCm 6.4's ordering operators on bfloat16 pairs compare the wrong halves;"
            " use `__hblt2`, `__hble2`, `__hbgt2` or `__hbge2`",
        )
