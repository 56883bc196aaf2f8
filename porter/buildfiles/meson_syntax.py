"""A `meson.build` as its strings and calls."""

import re
from typing import NamedTuple

from porter.buildfiles.words import Word
from porter.caches import per_source
from porter.model import Span
from porter.syntax.source import Source

_TOKEN = re.compile(r"#[^\n]*|f?'''.*?'''|f?'(?:[^'\\\n]|\\.)*'|\w+|\\\r?\n|\n|\S", re.S)
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")


class Call(NamedTuple):
    """`span` holds the object of a method too. `strings` is a range of the file's."""

    name: str
    span: Span
    strings: range


class MesonFile(NamedTuple):
    """The `text` of a string is what stands between its quotes. `choices` are the statements with
    a `?`, in which Meson allows no second one.
    """

    strings: list[Word]
    calls: list[Call]
    choices: list[Span]


class _Open(NamedTuple):
    """A bracket that is not closed yet: the function before it, and where its operand began."""

    name: str
    start: int
    first_string: int


@per_source
def parse_meson(source: Source) -> MesonFile:
    file = MesonFile([], [], [])
    opened: list[_Open] = []
    previous, operand, statement, chooses = "", 0, 0, False
    for match in _TOKEN.finditer(f"{source.text}\n"):
        token, start = match[0], match.start()
        follows_operand = previous[-1:] in (*_CLOSING, "'") or previous.isidentifier()
        if token[0] in "#\\" or (token == "\n" and opened):
            continue
        if token == "\n":
            file.choices.extend([Span(statement, start)] * chooses)
            statement, chooses = start, False
        elif token in _OPENING:
            name = previous if token == "(" and previous.isidentifier() else ""
            opened.append(_Open(name, operand if follows_operand else start, len(file.strings)))
        elif token in _CLOSING and opened:
            name, operand, first = opened.pop()
            if name:
                strings = range(first, len(file.strings))
                file.calls.append(Call(name, Span(operand, match.end()), strings))
        elif token != "." and previous != ".":
            operand, chooses = start, chooses or token == "?"
            if len(token) > 1 and token.endswith("'"):
                file.strings.append(Word(start, match.end(), token.removeprefix("f").strip("'")))
        previous = token
    return file
