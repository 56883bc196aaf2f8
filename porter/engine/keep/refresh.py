"""Porting a file that holds the additions of an earlier port, as if it held none."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from porter.engine.keep.lines import side_by_side
from porter.engine.splice import resolve, splice
from porter.model import Change, Edit, Span
from porter.syntax.additions import without_layout
from porter.syntax.source import Source

_REASON = "The lines for AMD follow the CUDA code beside them."


class _Stripped:
    """A source less porter's additions, and where its offsets have moved to."""

    def __init__(self, source: Source) -> None:
        self._cuts: list[Span] = []
        for cut in source.additions:
            if not self._cuts or self._cuts[-1].end <= cut.start:
                self._cuts.append(cut)
        self._removed = list(accumulate(end - start for start, end in self._cuts))
        ends = [0, *(cut.end for cut in self._cuts)]
        starts = [*(cut.start for cut in self._cuts), len(source.text)]
        text = "".join(source.text[end:start] for end, start in zip(ends, starts, strict=True))
        self.source = Source(source.path, text, source.encoding)

    def _offset(self, offset: int) -> int:
        passed = bisect_right(self._cuts, offset, key=lambda cut: cut.start)
        if not passed:
            return offset
        return max(offset, self._cuts[passed - 1].end) - self._removed[passed - 1]

    def _span(self, span: Span) -> Span:
        return Span(self._offset(span.start), self._offset(span.end))

    def _edit(self, edit: Edit) -> Edit:
        span, text = edit
        if not isinstance(text, str):
            text = [part if isinstance(part, str) else self._span(part) for part in text]
        return Edit(self._span(span), text)

    def moved(self, change: Change) -> Change:
        return change._replace(at=self._span(change.at), edits=[*map(self._edit, change.edits)])


def refreshed(source: Source, changes: Sequence[Change]) -> Iterator[Change]:
    """What brings the file to the text that a first port would give."""
    stripped = _Stripped(source)
    clean = stripped.source
    written = side_by_side(clean, [stripped.moved(change) for change in changes])
    text = splice(clean.text, resolve(clean.text, written, source.newline))
    if without_layout(text) != without_layout(source.text):
        yield from _differences(source, text)


def _differences(source: Source, text: str) -> Iterator[Change]:
    old, new = ([f"{line}\n" for line in each.split("\n")] for each in (source.text, text))
    old[-1], new[-1] = old[-1][:-1], new[-1][:-1]
    starts = [0, *accumulate(map(len, old))]
    for _, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes():
        span, lines = Span(starts[first], starts[last]), "".join(new[new_first:new_last])
        # A formatter may have been over porter's lines.
        if without_layout(lines) != without_layout(source.text_of(span)):
            yield Change(span, _REASON, [Edit(span, lines)])
