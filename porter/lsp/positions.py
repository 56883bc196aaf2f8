"""Offsets in a text as the protocol's positions, whose columns count UTF-8, -16 or -32 units."""

import re
from bisect import bisect_right
from functools import cached_property

from lsprotocol.types import Position, Range

from porter.model import Span

_UNIT_BYTES = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """pygls also ends lines at form feeds and the like, which editors do not; so this is ours."""

    def __init__(self, text: str, encoding: str) -> None:
        self.text = text
        self._codec, self._unit_bytes = _UNIT_BYTES[encoding]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]

    def _units(self, text: str) -> int:
        if text.isascii():
            return len(text)
        return len(text.encode(self._codec, "surrogatepass")) // self._unit_bytes

    def position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset) - 1
        return Position(line, self._units(self.text[self._starts[line] : offset]))

    def range(self, span: Span) -> Range:
        return Range(self.position(span.start), self.position(span.end))

    def offset(self, position: Position) -> int:
        """A position past the end of its line, or of the text, stands for that end."""
        if position.line >= len(self._starts):
            return len(self.text)
        start, *following = self._starts[position.line : position.line + 2]
        line = self.text[start : following[0] if following else None].rstrip("\r\n")
        columns = range(len(line) + 1)
        return (
            start
            + bisect_right(columns, position.character, key=lambda n: self._units(line[:n]))
            - 1
        )

    def span(self, range_: Range) -> Span:
        return Span(*sorted((self.offset(range_.start), self.offset(range_.end))))
