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
def _brought_by() -> dict[str, set[str]]:
    return {f"thrust/{row.header}": {row.header, *row.brings} for row in THRUST_HEADERS}


@rule("thrust")
def thrust_includes(unit: Unit) -> Iterator[Outcome]:
    files = unit.files
    includes = (i for source in (*files.visible, *files.context) for i in source.includes)
    present = {header for i in includes for header in _brought_by().get(i.header, ())}
    uses = (_USE.match(unit.source.code, at.start) for at in unit.source.occurrences("thrust"))
    for use in filter(None, uses):
        header = _homes().get(use[1])
        if header and header not in present and unit.is_free(use.start()):
            reason = f"rocThrust declares {use[1]} only in thrust/{header}."
            yield Change(Span(*use.span()), reason, needs=[f"<thrust/{header}>"])
