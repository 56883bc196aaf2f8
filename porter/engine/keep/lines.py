"""Lines that are written twice: once for AMD, and once as nvcc has always seen them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from porter.caches import per_source
from porter.engine.keep.conditions import condition_edits
from porter.engine.splice import resolve, splice
from porter.model import Change, Edit, Span, insertion
from porter.syntax import additions
from porter.syntax.directives import find_directives
from porter.syntax.masking import mask
from porter.syntax.source import Source

_CONDITIONS = ("if", "ifdef", "ifndef", "elif", "elifdef", "elifndef")
_NESTING = {"if": 1, "ifdef": 1, "ifndef": 1, "endif": -1}


class _Group(NamedTuple):
    lines: Span
    changes: list[Change]


def side_by_side(source: Source, changes: Sequence[Change]) -> Iterator[Change]:
    """The changes, in a form that leaves nvcc's view of the file as it is."""
    for_both = [change for change in changes if change.platform == "both"]
    shared = sorted((c._replace(edits=[edit]) for c in for_both for edit in c.edits), key=_start)
    starts = [_start(change) for change in shared]
    merged: set[int] = set()
    for lines, for_amd in _groups(source, list(_parts_for_amd(changes))):
        near = range(bisect_left(starts, lines.start), bisect_left(starts, lines.end))
        inside = [number for number in near if _is_within(shared[number].edits[0], lines)]
        merged.update(inside)
        if edits := _written(source, lines, for_amd, [shared[number] for number in inside]):
            reason = " ".join(dict.fromkeys(change.reason for change in for_amd))
            yield Change(for_amd[0].at, reason, edits)
    yield from (change for number, change in enumerate(shared) if number not in merged)


def _is_within(edit: Edit, lines: Span) -> bool:
    is_before = edit.span.end == lines.start and str(edit.text).endswith("\n")
    return lines.holds(edit.span) and not is_before


def _parts_for_amd(changes: Sequence[Change]) -> Iterator[Change]:
    """Edits go apart, unless one opens a conditional that another closes."""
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
    """Each with its changes in the order of the rules, which decides that of insertions."""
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
    if start == end == source.line_before(start) and str(edits[-1].text).endswith("\n"):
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
) -> list[Edit]:
    text = source.text
    nvidia = splice(text, resolve(text, shared, source.newline), lines)
    amd = splice(text, resolve(text, [*for_amd, *shared], source.newline), lines)
    edits = [edit for change in shared for edit in change.edits]
    directive = source.directive_at(source.skip_space(lines.start))
    if directive and _is_condition(source, lines):
        return condition_edits(source, directive, amd)
    if not mask(amd).strip() or _is_switched_off(amd, nvidia):
        amd = ""
    elif not edits and (added := _added_after(source, lines, amd)):
        lines, amd, nvidia = Span(lines.end, lines.end), added, ""
    elif nvidia and amd.endswith(f"\n{nvidia}") and not edits:
        lines, amd, nvidia = Span(lines.start, lines.start), amd.removesuffix(nvidia), ""
    if amd == nvidia:
        return edits
    before, after = additions.around(_ended(amd), bool(nvidia))
    if not nvidia:
        is_at_line_start = not lines.start or text[lines.start - 1] == "\n"
        return [insertion(lines.start, "\n" * (not is_at_line_start) + before + after)]
    after = after if nvidia.endswith("\n") else f"\n{after}"
    return [Edit(lines, [before, nvidia if edits else lines, after])]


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
