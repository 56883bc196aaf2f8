"""Kernel launches, each normalised to kernel, configuration and arguments."""

import re
from typing import NamedTuple

from porter.model import Span
from porter.syntax.lexed import Lexed
from porter.syntax.operands import operand_before

_OPEN = re.compile(r"<\s*<\s*<")
_CONFIGURATION_TOKEN = re.compile(r"[(\[{)\]};]|<\s*<\s*<|>(?:\s*>){2,}")
_LONGEST_CONFIGURATION = 20_000


class Launch(NamedTuple):
    """`kernel` and `arguments` are `None` in a macro that holds only part of a launch.

    `arguments` is the inside of the round brackets; `opener` and `closer` are the chevrons.
    """

    kernel: Span | None
    opener: Span
    configuration: list[Span]
    closer: Span
    arguments: Span | None

    @property
    def span(self) -> Span:
        end = self.arguments.end + 1 if self.arguments else self.closer.end
        return Span((self.kernel or self.opener).start, end)

    def _setting(self, position: int) -> Span | None:
        return self.configuration[position] if position < len(self.configuration) else None

    @property
    def grid(self) -> Span | None:
        return self._setting(0)

    @property
    def block(self) -> Span | None:
        return self._setting(1)

    @property
    def shared_bytes(self) -> Span | None:
        return self._setting(2)

    @property
    def stream(self) -> Span | None:
        return self._setting(3)


class Launches(NamedTuple):
    whole: list[Launch]
    unclosed: list[Span]


def find_launches(source: Lexed) -> Launches:
    launches = Launches([], [])
    for match in _OPEN.finditer(source.code):
        opener = Span(*match.span())
        if source.word_before(opener.start) == "operator" or "<" in (
            source.code[opener.end : opener.end + 1],
            source.code[max(0, opener.start - 1) : opener.start],
        ):
            continue
        region = Span(0, len(source.code))
        if macro := source.macro_at(opener.start):
            region = macro.body
        closer = _closer(source, opener.end, region.end)
        if not closer:
            launches.unclosed.append(opener)
            continue
        configuration = source.brackets.split(Span(opener.end, closer.start))
        kernel = operand_before(source, opener.start)
        arguments = source.parenthesised(closer.end)
        if arguments and arguments.end >= region.end:
            arguments = None
        launches.whole.append(Launch(kernel, opener, configuration, closer, arguments))
    return launches


def _closer(source: Lexed, at: int, limit: int) -> Span | None:
    limit = min(limit, at + _LONGEST_CONFIGURATION)
    while match := _CONFIGURATION_TOKEN.search(source.code, at, limit):
        at = match.end()
        if match[0] in "([{":
            at = (source.brackets.closing(match.start()) or limit) + 1
        elif match[0][0] != ">":
            break
        elif not _closes_templates(source, match.end(), limit):
            signs = [match.start() + i for i, char in enumerate(match[0]) if char == ">"]
            return Span(signs[-3], match.end())
    return None


def _closes_templates(source: Lexed, at: int, limit: int) -> bool:
    """Whether more configuration follows, as after `sizes<a<b<int>>>::x` or `f<a<b<c>>>()`."""
    if (call := source.parenthesised(at)) and call.end < limit:
        at = call.end + 1
        follows = _CONFIGURATION_TOKEN.search(source.code, at, limit)
        return bool(follows and follows[0][0] == ">")
    return bool(re.compile(r"\s*(?:::|,|\{)").match(source.code, at, limit))
