"""`struct` or `enum` before a name that is a tag in CUDA and only a typedef in HIP."""

from collections.abc import Iterator
from functools import cache

from porter.model import Outcome, Span, replace
from porter.rules import rule
from porter.tables.generated import TYPE_TAGS
from porter.unit import Unit


@cache
def _tags() -> dict[str, str]:
    return {row.type: row.hip_tag for row in TYPE_TAGS}


@rule(*_tags())
def type_tags(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for name in sorted(source.names.intersection(_tags()) - unit.tables.names.users):
        for at in unit.uses(name):
            keyword = source.word_before(at.start)
            if keyword not in ("struct", "enum", "union"):
                continue
            reason = f"HIP's twin of {name} is a typedef, which cannot follow `{keyword}`."
            if _tags()[name]:
                yield replace(at, _tags()[name], reason)
            else:
                start = source.skip_space_back(at.start) - len(keyword)
                spaces = source.text[start + len(keyword) : at.start]
                end = start + len(keyword) + len(spaces) - len(spaces.lstrip(" \t"))
                yield replace(Span(start, end), "", reason)
