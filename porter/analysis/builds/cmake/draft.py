"""A command while it is being rewritten, and the edits that come of it."""

import re
from collections.abc import Iterator

from porter.buildfiles.cmake_syntax import Block, Command, plain
from porter.buildfiles.graphs import Search, reachable
from porter.buildfiles.words import list_edits
from porter.model import Change, Edit, FindingKind, Remark, Severity, Span, insertion
from porter.syntax.source import Source

_REST_OF_LINE = re.compile(r"[ \t]*(?:#(?!\[=*\[)[^\r\n]*)?(?=\r?\n|\Z)")


class Draft:
    """`texts` are the arguments, empty where one is removed. `before` and `after` are new lines.

    `needs` are lines that must have run by then: they are added unless an earlier command has them.
    """

    def __init__(self, command: Command) -> None:
        self.command = command
        self.name = command.name
        self.texts = [argument.text for argument in command.arguments]
        self.before: list[str] = []
        self.after: list[str] = []
        self.needs: list[str] = []
        self.gives: list[str] = []
        self.remarks: list[Remark] = []
        self.is_dropped = False

    @property
    def values(self) -> list[str]:
        return [plain(text) for text in self.texts]

    def value(self, index: int) -> str:
        """Empty past the last argument."""
        return plain(self.texts[index]) if index < len(self.texts) else ""

    def drop(self, *replacement: str) -> None:
        self.is_dropped = True
        self.before += replacement

    def remark(
        self, code: FindingKind, index: int | None, message: str, severity: Severity | None = None
    ) -> None:
        at = self.command.span if index is None else self.command.arguments[index].span
        self.remarks.append(code.at(at, message, severity))


class Done:
    """The lines that commands have run, as the file is gone through in order."""

    def __init__(self) -> None:
        self._latest: dict[str, Command] = {}

    def add(self, line: str, command: Command) -> None:
        if not self.has_always_run(line, command):
            self._latest[line] = command

    def has_always_run(self, line: str, command: Command) -> bool:
        """Whether it has by the time of `command`: earlier in its body, or in one around that."""
        giver = self._latest.get(line)
        return bool(giver and giver.span.start <= command.span.start < giver.body.end)


def outcomes(source: Source, drafts: list[Draft]) -> Iterator[Change | Remark]:
    emptied = _emptied_blocks(drafts)
    is_gone = Search(emptied.__contains__, _outer)
    drafts = [d for d in drafts if not (d.command.block and is_gone(d.command.block))]
    _meet_needs(drafts)
    for span in sorted(block.span for block in emptied if block.outer not in emptied):
        yield _removal(source, span)
    for draft in drafts:
        yield from draft.remarks
        yield from _changes(source, draft)


def _meet_needs(drafts: list[Draft]) -> None:
    done = Done()
    openers: dict[Block | None, Draft] = {}
    for draft in drafts:
        opener = openers.setdefault(draft.command.block, draft)
        # `elseif` and `else` are not places for a new line, so the block's `if` takes it.
        host = opener if draft.needs and draft.name == "elseif" else draft
        missing = [
            line
            for line in dict.fromkeys(() if draft.is_dropped and not draft.before else draft.needs)
            if not done.has_always_run(line, host.command)
        ]
        host.before[:0] = missing
        for line in (*missing, *draft.gives):
            done.add(line, host.command)


def _emptied_blocks(drafts: list[Draft]) -> set[Block]:
    """The `if` and `foreach` blocks in which nothing is left."""
    dropped, kept = [], []
    for draft in drafts:
        command = draft.command
        if command.block and (not command.is_structure or command.name in ("function", "macro")):
            if draft.is_dropped and not draft.before and not draft.after:
                dropped.append(command.block)
            else:
                kept.append(command.block)
    return reachable(dropped, _outer) - reachable(kept, _outer)


def _outer(block: Block) -> list[Block]:
    return [block.outer] if block.outer else []


def _changes(source: Source, draft: Draft) -> Iterator[Change]:
    command, text = draft.command, source.text
    start, end = command.span
    is_same = draft.name == command.name and draft.texts == [a.text for a in command.arguments]
    if is_same and not (draft.before or draft.after or draft.is_dropped):
        return
    line_break = "\n" + source.indent_at(start)
    if draft.is_dropped:
        lines = line_break.join([*draft.before, *draft.after])
        reason = f"HIP's form of this {command.name}()."
        if lines:
            yield Change(command.span, reason, [Edit(command.span, lines)])
        else:
            yield _removal(source, command.span)
        return
    new = {
        (index, index + 1): written
        for index, written in enumerate(draft.texts)
        if written != command.arguments[index].text
    }
    edits = list_edits(text, command.arguments, new)
    if draft.name != command.name:
        edits.append(Edit(Span(start, start + len(command.name)), draft.name))
    for edit in edits:
        old = " ".join(source.text_of(edit.span).split())
        reason = f"For HIP, {old} is {edit.text}." if edit.text else f"HIP needs no {old}."
        yield Change(edit.span, reason, [edit])
    reason = f"What CMake's HIP language needs for this {command.name}()."
    if draft.before:
        lines = "".join(line + line_break for line in draft.before)
        yield Change(command.span, reason, [insertion(start, lines)])
    if draft.after:
        rest = _REST_OF_LINE.match(text, end)
        lines = "".join(line_break + line for line in draft.after)
        yield Change(command.span, reason, [insertion(rest.end() if rest else end, lines)])


def _removal(source: Source, span: Span) -> Change:
    text, at = source.text, span
    line_start = source.line_at(span.start).start
    if not text[line_start : span.start].strip() and _REST_OF_LINE.match(text, span.end):
        span = Span(line_start, source.line_at(span.end).end)
        follows_blank = re.search(r"\n\r?\n\Z", text[max(line_start - 3, 0) : line_start])
        if follows_blank and (blank := re.compile(r"\r?\n").match(text, span.end)):
            span = Span(span.start, blank.end())
    return Change(at, "This concerns only NVIDIA's tools.", [Edit(span, "")])
