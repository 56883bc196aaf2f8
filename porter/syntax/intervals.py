"""Which of many nested spans lie around a place, found without a walk over all."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Generic, TypeVar

from porter.model import Span

T = TypeVar("T")


class Intervals(Generic[T]):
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
