"""The `using namespace` directives of one file."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from porter.caches import per_source
from porter.model import Span
from porter.semantic.bindings import Home, home_at
from porter.semantic.declarators import block_around
from porter.syntax.intervals import Intervals
from porter.syntax.source import Source

_USING_DIRECTIVE = re.compile(r"\s+namespace\s+([\w:\s]+);")


class UsingDirective(NamedTuple):
    """A `using namespace`. One in a function has a `reach`."""

    source: Source
    offset: int
    namespace: str
    reach: Span | None


@per_source
def directives_in(source: Source) -> list[UsingDirective]:
    found = []
    for at in source.occurrences("using"):
        if match := _USING_DIRECTIVE.match(source.code_without_directives, at.end):
            function = source.function_at(at.start)
            body = function.body if function else None
            reach = Span(at.start, block_around(source, at.start, body).end) if body else None
            found.append(UsingDirective(source, at.start, "".join(match[1].split()), reach))
    return found


@per_source
def local_directives(source: Source) -> Intervals[UsingDirective]:
    return Intervals((Span(d.offset + 1, d.reach.end), d) for d in directives_in(source) if d.reach)


@per_source
def outer_directives(source: Source, keyword: str) -> Mapping[Home, list[UsingDirective]]:
    """The first for each namespace outside functions, by the scope that holds them."""
    found: dict[Home, dict[str, UsingDirective]] = {}
    for directive in directives_in(source):
        if not directive.reach:
            in_scope = found.setdefault(home_at(source, directive.offset), {})
            in_scope.setdefault(directive.namespace, directive)
    return {scope: list(each.values()) for scope, each in found.items()}


def used_namespaces(source: Source, scope: Home) -> tuple[str, ...]:
    return tuple(directive.namespace for directive in outer_directives(source, "using")[scope])
