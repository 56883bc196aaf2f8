"""Thrust's headers bring in more of each other than rocThrust's do, and code relies on that."""

import re
from collections.abc import Iterator
from functools import cache

from porter.model import Change, Outcome, Span
from porter.rules import rule
from porter.tables.generated import THRUST_HEADERS
from porter.unit import Unit

_USE = re.compile(r"\bthrust\s*::\s*(\w+)")


@cache
def _homes() -> dict[str, str]:
    return {name: row.header for row in THRUST_HEADERS for name in row.declares}


@cache
def _bringing(header: str) -> list[str]:
    """The includes after which a header's names are declared."""
    return [f"thrust/{row.header}" for row in THRUST_HEADERS if header in (row.header, *row.brings)]


@rule("thrust")
def thrust_includes(unit: Unit) -> Iterator[Outcome]:
    uses = (_USE.match(unit.source.code, at.start) for at in unit.source.occurrences("thrust"))
    for use in filter(None, uses):
        header = _homes().get(use[1])
        if not header or not unit.is_free(use.start()):
            continue
        if not unit.files.around.including(*_bringing(header)):
            reason = f"rocThrust declares {use[1]} only in thrust/{header}."
            yield Change(Span(*use.span()), reason, needs=[f"<thrust/{header}>"])
