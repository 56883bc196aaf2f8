"""The `porter: off`, `porter: on` and `porter: ignore[code]` comments."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from porter.model import Span
from porter.syntax.masking import comments

_PRAGMA = r"porter:[ \t]*(off\b|on\b|ignore\b)(?:\[([^\]\n]*)\])?"


class Ignore(NamedTuple):
    """Findings that start in `lines` are dropped; all of them when `codes` is empty."""

    lines: Span
    codes: tuple[str, ...]
    written: Span


class Pragmas(NamedTuple):
    """`reaches` holds, for each of the `ignores`, the furthest end of it and those before it."""

    off: list[Span]
    ignores: list[Ignore]
    reaches: list[int]

    def ignored(self, offset: int, code: str) -> bool:
        first = bisect_right(self.reaches, offset)
        last = bisect_right(self.ignores, offset, key=lambda ignore: ignore.lines.start)
        return any(
            offset < lines.end and (not codes or code in codes)
            for lines, codes, _ in self.ignores[first:last]
        )


def find_pragmas(text: str, hash_comments: bool) -> Pragmas:
    pragmas = Pragmas([], [], [])
    off_since = None
    for comment_start, match in _matches(text, hash_comments) if "porter:" in text else ():
        line_start = text.rfind("\n", 0, comment_start) + 1
        if match[1] == "off" and off_since is None:
            off_since = line_start
        elif match[1] == "on" and off_since is not None:
            pragmas.off.append(Span(off_since, match.end()))
            off_since = None
        elif match[1] == "ignore":
            end = _next_line(text, match.end())
            if not text[line_start:comment_start].strip():
                end = _next_line(text, end)
            codes = tuple((match[2] or "").replace(",", " ").split())
            pragmas.ignores.append(Ignore(Span(line_start, end), codes, Span(*match.span())))
            pragmas.reaches.append(max([end, *pragmas.reaches[-1:]]))
    if off_since is not None:
        pragmas.off.append(Span(off_since, len(text)))
    return pragmas


def _matches(text: str, hash_comments: bool) -> Iterator[tuple[int, re.Match[str]]]:
    if hash_comments:
        yield from ((match.start(), match) for match in re.finditer(rf"#[ \t]*{_PRAGMA}", text))
        return
    pragma = re.compile(rf"/[/*]+\s*{_PRAGMA}")
    for comment in comments(text):
        if match := pragma.search(text, *comment.span()):
            yield comment.start(), match


def _next_line(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)
