"""Porting a file that holds the additions of an earlier port, as if it held none."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from porter.engine.keep.lines import side_by_side
from porter.engine.splice import resolve, splice
from porter.model import Change, Edit, Span
from porter.syntax.masking import without_layout
from porter.syntax.source import Source

_REASON = "The lines for AMD follow the CUDA code beside them."


class _Stripped:
    """A source less porter's additions. `seams` are the places in it where they stood."""

    def __init__(self, source: Source) -> None:
        self._cuts = source.additions
        self._removed = [0, *accumulate(end - start for start, end in self._cuts)]
        self.seams = [
            cut.start - gone for cut, gone in zip(self._cuts, self._removed, strict=False)
        ]
        ends = [0, *(cut.end for cut in self._cuts)]
        starts = [*(cut.start for cut in self._cuts), len(source.text)]
        text = "".join(source.text[end:start] for end, start in zip(ends, starts, strict=True))
        self.source = Source(source.path, text, source.encoding)

    def _offset(self, offset: int) -> int:
        passed = bisect_right(self._cuts, offset, key=lambda cut: cut.start)
        return max(offset, self._cuts[passed - 1].end if passed else 0) - self._removed[passed]

    def _span(self, span: Span) -> Span:
        return Span(self._offset(span.start), self._offset(span.end))

    def _edit(self, edit: Edit) -> Edit:
        span, text = edit
        if not isinstance(text, str):
            text = [part if isinstance(part, str) else self._span(part) for part in text]
        return Edit(self._span(span), text)

    def moved(self, change: Change) -> Change:
        return change._replace(at=self._span(change.at), edits=[*map(self._edit, change.edits)])

    def in_original(self, span: Span) -> Span:
        """With the additions at both of its ends."""
        before, through = bisect_left(self.seams, span.start), bisect_right(self.seams, span.end)
        return Span(span.start + self._removed[before], span.end + self._removed[through])


def refreshed(source: Source, changes: Sequence[Change]) -> Iterator[Change]:
    """What brings the file to the text that a first port would give.

    An addition that would come out the same stays as it is, with its layout and its comments.
    """
    stripped = _Stripped(source)
    text = stripped.source.text
    written = side_by_side(stripped.source, [stripped.moved(change) for change in changes])
    for place, there in _places(stripped.seams, written):
        new = splice(text, resolve(text, there, source.newline), place)
        span = stripped.in_original(place)
        is_for_both = any(change.platform == "both" for change in there)
        if is_for_both or without_layout(new) != without_layout(source.text_of(span)):
            yield Change(span, there[0].reason if there else _REASON, [Edit(span, new)])


def _places(seams: list[int], written: list[Change]) -> list[tuple[Span, list[Change]]]:
    """The seams and the edits, with those that touch each other taken together."""
    spans = [change.edits[0].span for change in written]
    places: list[Span] = []
    for span in sorted([*spans, *(Span(seam, seam) for seam in seams)]):
        if places and span.start <= places[-1].end:
            places[-1] = Span(places[-1].start, max(places[-1].end, span.end))
        else:
            places.append(span)
    found = [(place, list[Change]()) for place in places]
    for span, change in zip(spans, written, strict=True):
        found[bisect_right(places, span.start, key=lambda place: place.start) - 1][1].append(change)
    return found
