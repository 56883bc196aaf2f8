"""Meson's build files and options."""

from collections.abc import Iterable

from porter.languages import is_meson
from porter.model import Outcome
from porter.rules import rule
from porter.unit import Unit


@rule(languages=("build",))
def meson(unit: Unit) -> Iterable[Outcome]:
    if not is_meson(unit.path):
        return ()
    from porter.analysis.builds.switch.meson import port_meson

    return port_meson(unit)
