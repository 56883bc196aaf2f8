"""`struct` or `enum` before a name that is a tag in CUDA and only a typedef in HIP."""

from collections.abc import Iterator

from porter.model import Outcome, Span, replace
from porter.rules import rule
from porter.rules.rows import alias_of, hip_tags
from porter.unit import Unit


@rule(*hip_tags())
def type_tags(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for name in sorted(source.names.intersection(hip_tags()) - unit.tables.names.users):
        for at in unit.uses(name):
            keyword = source.word_before(at.start)
            if keyword not in ("struct", "enum", "union"):
                continue
            reason = f"HIP's twin of {name} is a typedef, which cannot follow `{keyword}`."
            if hip_tags()[name]:
                alias = alias_of(unit.tables.names[name])
                yield replace(at, hip_tags()[name], reason).unless(alias)
            else:
                start = source.skip_space_back(at.start) - len(keyword)
                spaces = source.text[start + len(keyword) : at.start]
                end = start + len(keyword) + len(spaces) - len(spaces.lstrip(" \t"))
                yield replace(Span(start, end), "", reason)
