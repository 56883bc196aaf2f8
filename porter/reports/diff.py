"""A file's edits as side-by-side rows, each change with its reason."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from porter.engine.file import UnitPort
from porter.languages import C_FAMILY
from porter.model import Replacement
from porter.syntax.masking import comments
from porter.syntax.source import Source

_CONTEXT = 3
_LONGEST_LINE = 1000
_MOST_LINES_TO_MATCH = 200

# A line in parts: those at even positions are kept, those at odd positions removed or added.
Line = list[str]


class DiffRow(NamedTuple):
    """A line number is 0 where that side has no line. `new` is `None` if the line is the same."""

    old_number: int
    new_number: int
    old: Line
    new: Line | None = None
    reasons: tuple[str, ...] = ()


class Hunk(NamedTuple):
    starts_in_comment: bool
    rows: list[DiffRow]


Diff = list[Hunk]


class _Block(NamedTuple):
    """The edits that touch the lines `first` to `last`."""

    first: int
    last: int
    edits: list[Replacement]


def side_by_side(result: UnitPort) -> Diff:
    """The changed lines and those with findings, with their neighbours."""
    if not result.replacements and not result.remarks:
        return []
    source = result.unit.source
    lines = source.text.split("\n")
    count = len(lines) - (len(lines) > 1 and not lines[-1])
    blocks = {block.first: block for block in _blocks(source, result.replacements)}
    centres = [(block.first, block.last) for block in blocks.values()]
    centres += [(source.position(remark.at.start)[0],) * 2 for remark in result.remarks]
    spans = [m.span() for m in comments(source.text)] if result.language in C_FAMILY else []
    hunks, shift = [], 0
    for number, last in _windows(centres, len(lines)):
        offset = source.line_starts[number - 1]
        before = bisect_right(spans, (offset,))
        hunks.append(Hunk(bool(before) and offset < spans[before - 1][1], []))
        while number <= last:
            if block := blocks.get(number):
                rows = list(_changed_rows(source, block, number + shift))
                shift += sum(bool(row.new_number) - bool(row.old_number) for row in rows)
                hunks[-1].rows.extend(rows)
                number = block.last
            elif number <= count:
                hunks[-1].rows.append(DiffRow(number, number + shift, _shown([lines[number - 1]])))
            number += 1
    return hunks


def added_text(text: str, first_line: int, reason: str) -> Diff:
    rows = [
        DiffRow(0, number, [], _shown([line]), (reason,) * (number == first_line))
        for number, line in enumerate(text.removesuffix("\n").split("\n"), first_line)
    ]
    return [Hunk(False, rows)]


def _blocks(source: Source, replacements: Sequence[Replacement]) -> list[_Block]:
    blocks: list[_Block] = []
    for edit in replacements:
        first, last = source.position(edit.start)[0], source.position(edit.end)[0]
        if blocks and first <= blocks[-1].last:
            blocks[-1] = blocks[-1]._replace(last=last)
        else:
            blocks.append(_Block(first, last, []))
        blocks[-1].edits.append(edit)
    return blocks


def _windows(centres: Iterable[tuple[int, ...]], count: int) -> list[list[int]]:
    windows: list[list[int]] = []
    for first, last in sorted(centres):
        first, last = max(1, first - _CONTEXT), min(count, last + _CONTEXT)
        if windows and first <= windows[-1][1] + 2:
            windows[-1][1] = max(windows[-1][1], last)
        else:
            windows.append([first, last])
    return windows


class _Side:
    """One side of a block, built up as lines of kept and changed parts."""

    def __init__(self) -> None:
        self.lines: list[Line] = [[""]]
        self.reasons: list[dict[str, None]] = [{}]

    def keep(self, text: str) -> None:
        first, *rest = text.split("\n")
        self.lines[-1][-1] += first
        self.lines += ([line] for line in rest)
        self.reasons += ({} for _ in rest)

    def change(self, text: str, reason: str) -> None:
        parts = text.split("\n")
        for position, part in enumerate(parts):
            if position:
                self.keep("\n")
            if part or position < len(parts) - 1:
                self.lines[-1] += [part, ""]
                self.reasons[-1][reason] = None


def _changed_rows(source: Source, block: _Block, new_first: int) -> Iterator[DiffRow]:
    text, at = source.text, source.line_starts[block.first - 1]
    old, new = _Side(), _Side()
    for start, end, replacement, reason in block.edits:
        for side, changed in ((old, text[start:end]), (new, replacement)):
            side.keep(text[at:start])
            side.change(changed, reason)
        at = end
    for side in (old, new):
        side.keep(text[at : source.line_at(at).end].removesuffix("\n"))
    for i, j in _paired(old.lines, new.lines):
        before, after = ([] if i is None else old.lines[i]), ([] if j is None else new.lines[j])
        numbers = (0 if i is None else block.first + i), (0 if j is None else new_first + j)
        if all(numbers) and "".join(before) == "".join(after):
            yield DiffRow(*numbers, _shown(["".join(before)]))
        else:
            reasons = ({} if i is None else old.reasons[i]) | ({} if j is None else new.reasons[j])
            # Of two like lines, the one that was there may be the one that is shown as added.
            reasons = reasons or dict.fromkeys(edit.reason for edit in block.edits)
            yield DiffRow(*numbers, _shown(before), _shown(after), tuple(reasons))


def _paired(old: list[Line], new: list[Line]) -> Iterator[tuple[int | None, int | None]]:
    """Which old line stands beside which new one. Lines that keep the same text go together."""
    if len(old) == len(new) or len(old) + len(new) > _MOST_LINES_TO_MATCH:
        yield from zip_longest(range(len(old)), range(len(new)))
        return
    keys = (["".join(line[::2]).strip() or "".join(line) for line in side] for side in (old, new))
    matcher = SequenceMatcher(None, next(keys), next(keys), autojunk=False)
    for _, i1, i2, j1, j2 in matcher.get_opcodes():
        yield from zip_longest(range(i1, i2), range(j1, j2))


def _shown(line: Line) -> Line:
    room = _LONGEST_LINE
    parts = []
    for part in line:
        parts.append(part.replace("\r", "")[:room])
        room -= len(part)
        if room < 0:
            parts[-1] += "…"
            break
    return parts
