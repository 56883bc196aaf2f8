"""Functions of the C library that device code calls through `std::`."""

from collections.abc import Iterator

from porter.model import Outcome, Span, replace
from porter.rules import rule
from porter.unit import Unit

_NAMES = ("memcpy", "memset", "printf")


@rule(*_NAMES)
def standard_calls(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for name in sorted(source.names.intersection(_NAMES)):
        for at in source.occurrences(name):
            if not source.code.endswith("std::", 0, at.start) or source.qualifier_of(at) != "std":
                continue
            start = at.start - len("std::")
            start -= 2 * source.code.endswith("::", 0, start)
            if unit.semantic.space_at(at.start) not in ("host", None) and unit.is_free(start):
                reason = f"In HIP, the {name} for devices is not always in std."
                change = replace(Span(start, at.start), "::", reason)
                yield change.unless("language:std_on_device")
