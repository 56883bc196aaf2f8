"""The text that Python string literals stand for, and edits to it written back into them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, NamedTuple
from zlib import crc32

import libcst as cst

from porter.analysis.python.module import PythonModule
from porter.model import Edit, Span

Template = Literal["", "format", "percent", "dollar"]
STRINGS = (cst.SimpleString, cst.ConcatenatedString, cst.FormattedString)
HOLE = re.compile(r"(porter_hole_\d+_)")

_ESCAPE = r"\\(?:\r?\n|[0-7]{1,3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[\\'\"abfnrtv])"
_VERBATIM = r"(?P<verbatim>[^\\{}%$\r]+|.)"
_FIELDS: dict[Template, str] = {
    "": r"(?!)",
    "format": r"\{\{|\}\}|\{[^{}]*\}",
    "percent": r"%%|%(?:\(\w+\))?[-+#0]*\d*(?:\.\d+)?[a-zA-Z]",
    "dollar": r"\$\$|\$\w+|\$\{\w+\}",
}
_NAMED_FIELD = re.compile(r"\{[^!:}]|%\(|\$")
_DOUBLED: dict[Template, str] = {"": "", "format": "{}", "percent": "%", "dollar": "$"}


class Quoting(NamedTuple):
    """How one literal is written. `start` tells two literals apart."""

    prefix: str
    quote: str
    start: int


class Piece(NamedTuple):
    """Where the text from `offset` on is written. A hole has no `quoting`.

    A `verbatim` piece is written character for character. Any other, such as an escape, is a whole.
    """

    offset: int
    span: Span
    quoting: Quoting | None
    verbatim: bool = False


class Text:
    """What an expression of literals says. Each part that is filled in later is a `HOLE`."""

    def __init__(self, module: PythonModule, node: cst.BaseExpression, template: Template) -> None:
        self.module, self.template = module, template
        self.holes: dict[str, cst.CSTNode | None] = {}
        self.span = module.span(node)
        self._parts: list[str] = []
        self._pieces: list[Piece] = []
        self._fields: dict[str, str] = {}
        self._length = self._unnamed = 0
        for operand in operands(node):
            self._add(operand)
        self.text = "".join(self._parts)

    def _add(self, node: cst.BaseExpression) -> None:
        span = self.module.span(node)
        if isinstance(node, cst.SimpleString):
            quoting = Quoting(node.prefix, node.quote, span.start)
            start = span.start + len(node.prefix) + len(node.quote)
            self._add_written(Span(start, span.end - len(node.quote)), quoting)
        elif isinstance(node, cst.FormattedString):
            quoting = Quoting(node.prefix, node.quote, span.start)
            for part in node.parts:
                if isinstance(part, cst.FormattedStringText):
                    self._add_written(self.module.span(part), quoting)
                else:
                    self._add_hole(self.module.span(part), part)
        else:
            self._add_hole(span, node)

    def _add_written(self, span: Span, quoting: Quoting) -> None:
        patterns = [r"\{\{|\}\}"] if "f" in quoting.prefix else []
        patterns += [] if "r" in quoting.prefix else [_ESCAPE]
        patterns += [_FIELDS[self.template], r"\r\n", _VERBATIM]
        pattern = re.compile("|".join(patterns), re.S)
        for match in pattern.finditer(self.module.text, *span):
            written = value = match[0]
            if not match["verbatim"]:
                if written[0] == "\\":
                    value = written.replace("\r", "").encode().decode("unicode_escape")
                elif written in ("{{", "}}", "%%", "$$", "\r\n"):
                    value = written[1]
                else:
                    self._add_hole(Span(*match.span()), None)
                    continue
            self._append(value, Span(*match.span()), quoting, bool(match["verbatim"]))

    def _add_hole(self, span: Span, node: cst.CSTNode | None) -> None:
        """A field that names its value keeps one name, wherever and however often it stands."""
        written = self.module.text[slice(*span)]
        is_field = isinstance(node, cst.FormattedStringExpression)
        if is_field or (node is None and _NAMED_FIELD.match(written)):
            name = f"porter_hole_0{crc32(written.encode('utf-8', 'replace'))}_"
            self._fields[name] = written
        else:
            self._unnamed += 1
            name = f"porter_hole_{self._unnamed}_"
        self.holes[name] = node
        self._append(name, span, None)

    def _append(
        self, text: str, span: Span, quoting: Quoting | None, verbatim: bool = False
    ) -> None:
        self._parts.append(text)
        self._pieces.append(Piece(self._length, span, quoting, verbatim))
        self._length += len(text)

    def _character(self, offset: int) -> Piece:
        piece = self._pieces[bisect_right(self._pieces, offset, key=lambda p: p.offset) - 1]
        at = piece.span.start + offset - piece.offset
        return Piece(offset, Span(at, at + 1) if piece.verbatim else piece.span, piece.quoting)

    def place(self, span: Span) -> Span:
        """Where a part of the text is written in the file."""
        if not self.text:
            return self.span
        last = len(self.text) - 1
        first, final = (min(max(at, 0), last) for at in (span.start, max(span.end - 1, span.start)))
        return Span(self._character(first).span.start, self._character(final).span.end)

    def edits(self, start: int, end: int, new: str) -> list[Edit] | None:
        """The edits that turn a part of the text into `new`; `None` if that would move a hole."""
        old_parts, new_parts = HOLE.split(self.text[start:end]), HOLE.split(new)
        if old_parts[1::2] != new_parts[1::2]:
            return self._repeating(start, end, new)
        edits: list[Edit] = []
        for old, wanted in zip(old_parts, new_parts, strict=True):
            if old != wanted:
                found = list(self._edits(start, start + len(old), wanted))
                if not found:
                    return None
                edits += found
            start += len(old)
        return edits

    def _repeating(self, start: int, end: int, new: str) -> list[Edit] | None:
        """For new text that has fields more or less often, in a part of a single literal."""
        places = range(start, min(end, len(self.text))) or [max(start - 1, 0)]
        quotings = {self._character(at).quoting for at in places} - {None}
        parts = HOLE.split(new)
        holes = [*parts[1::2], *HOLE.findall(self.text, start, end)]
        if len(quotings) != 1 or not self._fields.keys() >= set(holes):
            return None
        (quoting,) = quotings
        assert quoting
        is_formatted = "f" in quoting.prefix
        if any((self.holes[name] is not None) != is_formatted for name in holes):
            return None
        written = "".join(self._fields.get(part) or self._written(part, quoting) for part in parts)
        first, last = self.place(Span(start, end))
        return [Edit(Span(first, last if end > start else first), written)]

    def _edits(self, start: int, end: int, new: str) -> Iterator[Edit]:
        if start == end:
            if start < len(self.text) and (quoting := self._character(start).quoting):
                at = self._character(start).span.start
            elif start and (quoting := self._character(start - 1).quoting):
                at = self._character(start - 1).span.end
            else:
                return
            yield Edit(Span(at, at), self._written(new, quoting))
            return
        runs: dict[Quoting | None, list[Span]] = {}
        for character in map(self._character, range(start, min(end, len(self.text)))):
            runs.setdefault(character.quoting, []).append(character.span)
        for quoting, spans in runs.items() if None not in runs else ():
            assert quoting
            yield Edit(Span(spans[0].start, spans[-1].end), self._written(new, quoting))
            new = ""

    def _written(self, text: str, quoting: Quoting) -> str:
        for special in _DOUBLED[self.template] + ("{}" if "f" in quoting.prefix else ""):
            text = text.replace(special, special * 2)
        return quoted_inside(text, quoting.prefix, quoting.quote)


def quoted_inside(text: str, prefix: str, quote: str) -> str:
    """`text` as it must be written between the quotes of a literal."""
    is_long = len(quote) == 3
    clashes = (quote in text or text.endswith(quote[0])) if is_long else quote in text
    if "r" not in prefix:
        text = text.replace("\\", "\\\\")
        text = text.replace(quote[0], "\\" + quote[0]) if clashes else text
        return text if is_long else text.replace("\n", "\\n")
    if clashes or text.endswith("\\") or ("\n" in text and not is_long):
        # A raw literal cannot say this, so it is closed and reopened around one that can.
        cooked = prefix.replace("r", "")
        return f"{quote} {cooked}{quote}{quoted_inside(text, cooked, quote)}{quote} {prefix}{quote}"
    return text


def operands(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    """The parts that `+` and adjacency join, in order."""
    found, pending = [], [node]
    while pending:
        part = pending.pop()
        if is_join(part):
            assert isinstance(part, cst.ConcatenatedString | cst.BinaryOperation)
            pending += [part.right, part.left]
        else:
            found.append(part)
    return found


def is_join(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.ConcatenatedString) or (
        isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add)
    )


def whole_strings(module: PythonModule) -> dict[cst.CSTNode, cst.BaseExpression]:
    """For each part of a join, the largest expression that joins it to its neighbours."""
    wholes: dict[cst.CSTNode, cst.BaseExpression] = {}
    for node, parent in module.parents.items():
        if is_join(parent):
            assert isinstance(parent, cst.BaseExpression)
            wholes[node] = wholes.get(parent, parent)
    return wholes
