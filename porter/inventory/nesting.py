"""The namespaces, classes and `#if` branches around a place, found without a walk over all."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Generic, TypeVar

from porter.model import Span
from porter.syntax.directives import Branch, Conditional
from porter.syntax.outline import Region
from porter.syntax.source import Source, per_source

T = TypeVar("T")


class _Nesting(Generic[T]):
    def __init__(self, items: Iterable[tuple[Span, T]]) -> None:
        self._items = sorted(items, key=lambda item: (item[0].start, -item[0].end))
        self._starts = [span.start for span, _ in self._items]
        self._parents: list[int] = []
        for index, (span, _) in enumerate(self._items):
            self._parents.append(self._innermost(index - 1, span.start))

    def _innermost(self, index: int, offset: int) -> int:
        while index >= 0 and self._items[index][0].end <= offset:
            index = self._parents[index]
        return index

    def around(self, offset: int) -> list[T]:
        """Outermost first."""
        found = []
        index = self._innermost(bisect_right(self._starts, offset) - 1, offset)
        while index >= 0:
            found.append(self._items[index][1])
            index = self._parents[index]
        return found[::-1]


@per_source
def _regions(source: Source) -> _Nesting[Region]:
    return _Nesting((region.body, region) for region in source.outline.regions)


@per_source
def _branches(source: Source) -> _Nesting[tuple[Conditional, Branch]]:
    return _Nesting(
        (branch.body, (conditional, branch))
        for conditional in source.conditionals
        for branch in conditional
        if branch != source.include_guard
    )


def regions_around(source: Source, offset: int) -> list[Region]:
    return _regions(source).around(offset)


def branches_around(source: Source, offset: int) -> list[tuple[Conditional, Branch]]:
    return _branches(source).around(offset)


def is_excluded(source: Source, declared: int, used: int = -1) -> bool:
    """Whether the preprocessor never keeps `declared`, or never together with `used`."""
    return any(
        branch.condition == "0" or conditional[0].body.start <= used < conditional[-1].body.end
        for conditional, branch in branches_around(source, declared)
        if not branch.body.start <= used < branch.body.end
    )


def is_conditional(source: Source, declared: int, used: int) -> bool:
    """Whether the preprocessor may keep `used` without `declared`."""
    return any(not b.body.start <= used < b.body.end for _, b in branches_around(source, declared))
