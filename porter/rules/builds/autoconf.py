"""`configure.ac` and its macros. Their Makefiles are in `scripts.py`."""

from collections.abc import Iterable

from porter.languages import is_autoconf
from porter.model import Outcome
from porter.rules import rule
from porter.unit import Unit


@rule(languages=("build",))
def autoconf(unit: Unit) -> Iterable[Outcome]:
    if not is_autoconf(unit.path):
        return ()
    from porter.analysis.builds.switch.autotools import port_autoconf

    return port_autoconf(unit)
