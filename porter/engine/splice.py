"""Applying edits. Edits that overlap are a loud failure, never a silent drop."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from porter.model import Change, Edit, Replacement, Span


class Overlap(Exception):
    def __init__(self, offset: int, first: str, second: str) -> None:
        super().__init__(f"two edits overlap ({first}; {second})")
        self.offset = offset


class _Pending(NamedTuple):
    start: int
    end: int
    text: str | Sequence[str | Span]
    reason: str


def removed_spans(edit: Edit) -> list[Span]:
    """The parts of an edit's span that its new text does not carry over."""
    if isinstance(edit.text, str):
        return [edit.span]
    removed, at = [], edit.span.start
    for kept in sorted(part for part in edit.text if isinstance(part, Span)):
        if kept.start > at:
            removed.append(Span(at, kept.start))
        at = max(at, kept.end)
    return [*removed, Span(at, edit.span.end)]


def resolve(text: str, changes: Iterable[Change], newline: str) -> list[Replacement]:
    """The changes' edits, in order and flat. Insertions at one place keep their rules' order."""
    pending: dict[object, _Pending] = {}
    for change in changes:
        for span, new in change.edits:
            # The same replacement asked for twice is one; the same insertion, such as `)`, is two.
            key = (span, new) if isinstance(new, str) and span.start < span.end else object()
            pending.setdefault(key, _Pending(*span, new, change.reason))
    ordered = sorted(
        pending.values(), key=lambda edit: (edit.start, edit.start < edit.end, -edit.end)
    )
    return _flatten(text, ordered, newline)


def _flatten(text: str, edits: list[_Pending], newline: str) -> list[Replacement]:
    flat = []
    position = 0
    while position < len(edits):
        edit = edits[position]
        is_alone = position + 1 == len(edits) or edits[position + 1].start >= edit.end
        if is_alone and isinstance(edit.text, str) and "\n" not in edit.text:
            if edit.text != text[edit.start : edit.end]:
                flat.append(Replacement(edit.start, edit.end, edit.text, edit.reason))
            position += 1
            continue
        after = bisect_left(edits, edit.end, position + 1, key=lambda other: other.start)
        inner, position = edits[position + 1 : after], after
        parts = [edit.text] if isinstance(edit.text, str) else edit.text
        kept = [part for part in parts if isinstance(part, Span)] if inner else []
        for other in inner:
            if not any(span.holds(Span(other.start, other.end)) for span in kept):
                raise Overlap(other.start, edit.reason, other.reason)
        new = "".join(
            part.replace("\r\n", "\n").replace("\n", newline)
            if isinstance(part, str)
            else _carry_over(text, part, inner, newline)
            for part in parts
        )
        if new != text[edit.start : edit.end]:
            reason = " ".join(dict.fromkeys([edit.reason, *(other.reason for other in inner)]))
            flat.append(Replacement(edit.start, edit.end, new, reason))
    return flat


def _carry_over(text: str, span: Span, edits: list[_Pending], newline: str) -> str:
    inside = [edit for edit in edits if span.holds(Span(edit.start, edit.end))]
    return splice(text, _flatten(text, inside, newline), span)


def splice(text: str, replacements: Iterable[Replacement], span: Span | None = None) -> str:
    """`text`, or its part `span`, with the replacements made."""
    at, stop = span or (0, len(text))
    parts = []
    for start, end, new, _ in replacements:
        parts += [text[at:start], new]
        at = end
    return "".join(parts) + text[at:stop]
