"""The `info` of a solver, which in cuSOLVER is negative for a bad argument."""

from collections.abc import Iterator

from porter.model import Outcome
from porter.rules import Stage, rule
from porter.rules.codes import API_DIFFERS
from porter.syntax.operands import number_compared_with, operand_around
from porter.unit import Unit


@rule(stage=Stage.SURVEY)
def negative_info(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if not source.names_starting("cusolverDn"):
        return
    for name in sorted(name for name in source.names if "info" in name.lower()):
        for at in source.occurrences(name):
            value = operand_around(source, at)
            is_below = source.precedes(value.end, "<") and not source.precedes(value.end, "<=")
            is_mirrored = source.follows(value.start, "0 >", "0>")
            if is_mirrored or (is_below and number_compared_with(source, value) == 0):
                message = "hipSOLVER never makes `info` negative; test the call's status instead"
                yield API_DIFFERS.at(at, message)
