"""Lines that are written twice: once for AMD, and once as nvcc has always seen them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from porter.caches import per_source
from porter.engine.keep.conditions import condition_edits
from porter.engine.splice import resolve, splice
from porter.model import Change, Edit, Platform, Span, insertion
from porter.syntax import additions
from porter.syntax.directives import find_directives
from porter.syntax.masking import mask
from porter.syntax.source import Source

_CONDITIONS = ("if", "ifdef", "ifndef", "elif", "elifdef", "elifndef")
_CLOSING = "#endif\n"
_NESTING = {"if": 1, "ifdef": 1, "ifndef": 1, "endif": -1}


class _Group(NamedTuple):
    lines: Span
    changes: list[Change]


class _Twice(NamedTuple):
    """AMD's text, and the lines that it stands in for. Either may be empty."""

    amd: str
    lines: Span


def side_by_side(source: Source, changes: Sequence[Change]) -> list[Change]:
    """The changes, in a form that leaves nvcc's view of the file as it is.

    Each has one edit. Those whose platform is `amd` insert an addition; the rest are for both.
    """
    for_both = [change for change in changes if change.platform == "both"]
    shared = sorted((c._replace(edits=[edit]) for c in for_both for edit in c.edits), key=_start)
    starts = [_start(change) for change in shared]
    closing: list[Change] = []
    opening: list[Change] = []
    for lines, for_amd in _groups(source, list(_parts_for_amd(changes))):
        near = shared[bisect_left(starts, lines.start) : bisect_left(starts, lines.end)]
        inside = [change for change in near if _is_within(change.edits[0], lines)]
        reason = " ".join(dict.fromkeys(change.reason for change in for_amd))
        for edit, platform in _written(source, lines, for_amd, inside):
            is_closing = edit.text in ("\n", _CLOSING)
            change = Change(for_amd[0].at, reason, [edit], platform=platform)
            (closing if is_closing else opening).append(change)
    # Insertions at one place are written in this order.
    own_lines = [change for change in shared if _is_new_line(change.edits[0])]
    others = [change for change in shared if not _is_new_line(change.edits[0])]
    return [*closing, *own_lines, *opening, *others]


def _is_new_line(edit: Edit) -> bool:
    return edit.span.start == edit.span.end and str(edit.text).endswith("\n")


def _is_within(edit: Edit, lines: Span) -> bool:
    return lines.holds(edit.span) and not (edit.span.end == lines.start and _is_new_line(edit))


def _parts_for_amd(changes: Sequence[Change]) -> Iterator[Change]:
    """One change for each edit; but an `#if` that a rule inserts stays with its `#endif`."""
    for change in (change for change in changes if change.platform == "amd"):
        if any(map(_opens_or_closes, change.edits)):
            yield change
        else:
            edits = (edit for edit in change.edits if not _adds_only_a_comment(edit))
            yield from (change._replace(edits=[edit]) for edit in edits)


def _adds_only_a_comment(edit: Edit) -> bool:
    (start, end), text = edit
    return start == end and isinstance(text, str) and "*/" in text and not mask(text).strip()


def _opens_or_closes(edit: Edit) -> bool:
    if not isinstance(edit.text, str) or "#" not in edit.text:
        return False
    return bool(sum(_NESTING.get(each.name, 0) for each in find_directives(mask(edit.text))))


def _start(change: Change) -> int:
    return change.edits[0].span.start


def _groups(source: Source, changes: list[Change]) -> list[_Group]:
    """Runs of changed lines. A group's changes keep their order, which is that of the rules."""
    places = [_whole_lines(source, change) for change in changes]
    spans: list[Span] = []
    number: dict[Span, int] = {}
    for lines in sorted(set(places)):
        if spans and _must_join(source, spans[-1], lines):
            spans[-1] = Span(spans[-1].start, max(lines.end, spans[-1].end))
        else:
            spans.append(lines)
        number[lines] = len(spans) - 1
    groups = [_Group(lines, []) for lines in spans]
    for lines, change in zip(places, changes, strict=True):
        groups[number[lines]].changes.append(change)
    return groups


def _must_join(source: Source, first: Span, second: Span) -> bool:
    if second.start != first.end:
        return second.start < first.end
    return not _is_condition(source, first) and not _is_condition(source, second)


def _is_condition(source: Source, lines: Span) -> bool:
    directive = source.directive_at(source.skip_space(lines.start))
    if not directive or directive.name not in _CONDITIONS:
        return False
    return directive.span.start < lines.end <= directive.span.end + 1


def _whole_lines(source: Source, change: Change) -> Span:
    """The lines around the edits, from and to where a directive may stand."""
    edits = change.edits
    start, end = min(e.span.start for e in edits), max(e.span.end for e in edits)
    if start == end == source.line_before(start) and _is_new_line(edits[-1]):
        return Span(start, start)
    lines = Span(source.line_before(start), source.line_after(max(start, end - 1)))
    if _is_condition(source, lines):
        return lines
    while (wider := _with_conditionals(source, _with_calls(source, lines))) != lines:
        lines = wider
    return lines


def _with_calls(source: Source, lines: Span) -> Span:
    """A directive among a macro's arguments is undefined, and any call may be a macro's."""
    code, (start, end) = source.code_without_directives, lines
    if not code[start:end].strip():
        return lines
    first = source.statement_at(start).start
    if _is_open(code[first:start]):
        start = source.line_before(start - len(code[first:start].lstrip()))
    last = source.statement_at(end) if end < len(code) else lines
    if _is_open(code[last.start : end]):
        end = source.line_after(last.end)
    return Span(start, end)


def _is_open(code: str) -> bool:
    return code.count("(") > code.count(")")


def _with_conditionals(source: Source, lines: Span) -> Span:
    start, end = lines
    if "#" in source.code_of(lines):
        marks = _conditional_marks(source)
        for _, whole in marks[bisect_left(marks, (start,)) : bisect_left(marks, (end,))]:
            start, end = min(start, whole.start), max(end, whole.end)
    return Span(start, end)


@per_source
def _conditional_marks(source: Source) -> list[tuple[int, Span]]:
    """Where each `#if`, `#else` and `#endif` stands, with the lines of its whole chain."""
    marks = []
    for chain in source.conditionals:
        offsets = [*(branch.directive.span.start for branch in chain), chain[-1].body.end]
        whole = Span(source.line_before(offsets[0]), source.line_after(offsets[-1]))
        marks += [(offset, whole) for offset in offsets]
    return sorted(marks)


def _written(
    source: Source, lines: Span, for_amd: list[Change], shared: list[Change]
) -> Iterator[tuple[Edit, Platform]]:
    text = source.text
    amd = splice(text, resolve(text, [*for_amd, *shared], source.newline), lines)
    directive = source.directive_at(source.skip_space(lines.start))
    if directive and _is_condition(source, lines):
        yield from condition_edits(source, directive, amd)
        return
    if amd == splice(text, resolve(text, shared, source.newline), lines):
        return
    amd, lines = _trimmed(source, _Twice(amd, lines), may_keep_lines=not shared)
    if not amd and lines.start == lines.end:
        return
    if lines.end == len(text) and text[-1:] not in ("", "\n"):
        yield insertion(lines.end, "\n"), "both"
    opening = additions.opening(_ended(amd), has_other_side=lines.start < lines.end)
    if lines.start == lines.end:
        yield insertion(lines.start, opening + _CLOSING), "amd"
    else:
        yield insertion(lines.start, opening), "amd"
        yield insertion(lines.end, _CLOSING), "amd"


def _trimmed(source: Source, twice: _Twice, may_keep_lines: bool) -> _Twice:
    """Where AMD only drops the lines, or only adds to them, they need not be written twice."""
    amd, (start, end) = twice
    old = source.text[start:end]
    if not mask(amd).strip() or _is_switched_off(amd, old):
        return _Twice("", twice.lines)
    if may_keep_lines and old and (added := _added_after(source, twice.lines, amd)):
        return _Twice(added, Span(end, end))
    if may_keep_lines and old and amd.endswith(f"\n{old}"):
        return _Twice(amd.removesuffix(old), Span(start, start))
    return twice


def _added_after(source: Source, lines: Span, amd: str) -> str:
    """The lines to put after NVIDIA's, if AMD's only add to their end."""
    old, code = source.text_of(lines), source.code_of(lines).rstrip()
    if not old.endswith("\n"):
        return ""
    if amd.startswith(old):
        return amd.removeprefix(old)
    statements, rest = old[: len(code)], old[len(code) :]
    is_statement = code.endswith(";") and not source.directive_at(lines.start + len(code) - 1)
    if not (is_statement and amd.startswith(statements) and amd.endswith(rest)):
        return ""
    added = amd[len(statements) : -len(rest)].strip()
    return source.indent_at(lines.start + len(code) - 1) + added


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else f"{text}\n"


def _is_switched_off(amd: str, nvidia: str) -> bool:
    return (
        amd.startswith("#if 0")
        and not nvidia.startswith("#if 0")
        and amd.rstrip().endswith("#endif")
    )
