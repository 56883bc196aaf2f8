"""Bessel functions that ROCm 6.4's device library gets wrong for some arguments."""

from collections.abc import Iterator

from porter.model import Outcome
from porter.rules import Stage, rule
from porter.rules.codes import API_DIFFERS
from porter.unit import Unit

_RECURS_UPWARD = (
    "in device code ROCm 6.4 recurs upward from j0 and j1, which loses all accuracy where the order"
    " is above |x|: recur downward there"
)
_FAULTS = {
    "jn": _RECURS_UPWARD,
    "jnf": _RECURS_UPWARD,
    "cyl_bessel_i1": "on a negative double, ROCm 6.4 can give NaN:"
    " use `copysign(cyl_bessel_i1(fabs(x)), x)`",
}


@rule(*_FAULTS, stage=Stage.SURVEY)
def bessel(unit: Unit) -> Iterator[Outcome]:
    for call in unit.calls(_FAULTS):
        if unit.semantic.space_at(call.name.start) != "host":
            yield API_DIFFERS.at(call.name, _FAULTS[unit.source.code_of(call.name)])
