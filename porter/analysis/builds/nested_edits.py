"""Resolving edits that lie inside one another, as when a whole value replaces its parts."""

from bisect import bisect_right
from collections.abc import Iterable

from porter.model import Change, Outcome, Span


def outermost(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Drops each outcome that is about text that a larger edit replaces, and repeated edits."""
    outcomes = list(outcomes)
    edits = (edit for o in outcomes if isinstance(o, Change) for edit in o.edits)
    spans: list[Span] = []
    for span in sorted({edit.span for edit in edits}, key=lambda s: (s.start, -s.end)):
        if span.start < span.end and not (spans and spans[-1].holds(span)):
            spans.append(span)
    starts = [span.start for span in spans]
    taken: set[Span] = set()

    def is_kept(outcome: Outcome) -> bool:
        at = outcome.at
        index = bisect_right(starts, at.start) - 1
        around = spans[index] if index >= 0 else None
        if around is None or not around.holds(at):
            return True
        if at.start == at.end:
            return at.start in around
        if not isinstance(outcome, Change):
            return True
        is_first = at == around and at not in taken
        taken.add(at)
        return is_first

    return list(filter(is_kept, outcomes))
