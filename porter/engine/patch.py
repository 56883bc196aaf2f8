"""Unified diffs that `git apply` and `patch -p1` take, built from the edits."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, NamedTuple

from porter.model import Replacement
from porter.syntax.source import Source

if TYPE_CHECKING:
    from unidiff.patch import Hunk

_CONTEXT = 3
_MOST_LINES_TO_MATCH = 3000


class Block(NamedTuple):
    """Old lines that become new lines, as slice bounds."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `splitlines`, only `\\n` ends one, as for git."""
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + [last] * bool(last)


def file_patch(
    path: str,
    old: bytes | None,
    new: bytes,
    source: Source | None = None,
    replacements: Sequence[Replacement] = (),
) -> bytes:
    """`old` is `None` for a new file. Latin-1 stands for raw bytes, so every encoding survives."""
    from unidiff.patch import PatchedFile

    old_lines, new_lines = (split_lines(data.decode("latin-1")) for data in (old or b"", new))
    known = source if source and source.encoding.keeps_lines else None
    blocks = changed_blocks(old_lines, new_lines, known, replacements)
    # With no `diff --git` line, git takes the paths from the current folder, not the repository's.
    before = "/dev/null" if old is None else _quoted(f"a/{path}")
    patched = PatchedFile(source=before, target=_quoted(f"b/{path}"))
    patched.extend(_hunk(group, old_lines, new_lines) for group in nearby_groups(blocks))
    return str(patched).encode("latin-1")


def mode_patch(path: str) -> bytes:
    """Makes a new file executable. It must follow every `file_patch`, or it becomes the next one's
    header. As a part of its own, it leaves the file's text to apply in any folder of a repository.
    """
    header = f"diff --git {_quoted(f'a/{path}')} {_quoted(f'b/{path}')}"
    return f"{header}\nold mode 100644\nnew mode 100755\n".encode("latin-1")


def changed_blocks(
    old: list[str], new: list[str], source: Source | None, replacements: Sequence[Replacement]
) -> list[Block]:
    """The runs of lines that differ. The edits, where known, say where to look."""
    rough = _edited(source, replacements) if source else [Block(0, len(old), 0, len(new))]
    blocks: list[Block] = []
    for area in rough:
        for block in _narrow(area, old, new):
            if blocks and blocks[-1].old_end == block.old_start:
                first = blocks.pop()
                block = block._replace(old_start=first.old_start, new_start=first.new_start)
            blocks.append(block)
    return blocks


def _edited(source: Source, replacements: Sequence[Replacement]) -> list[Block]:
    blocks: list[Block] = []
    shift = 0
    for start, end, text, _ in replacements:
        first = source.position(start)[0] - 1
        removed = source.text.count("\n", start, end)
        old_start, new_start = first, first + shift
        if blocks and first < blocks[-1].old_end:
            old_start, _, new_start, _ = blocks.pop()
        shift += text.count("\n") - removed
        blocks.append(Block(old_start, first + removed + 1, new_start, first + removed + 1 + shift))
    return blocks


def _narrow(area: Block, old: list[str], new: list[str]) -> Iterator[Block]:
    i, j = area.old_start, area.new_start
    before, after = old[i : area.old_end], new[j : area.new_end]
    if before == after:
        return
    if len(before) == len(after) == 1:
        yield Block(i, i + 1, j, j + 1)
        return
    if len(before) > _MOST_LINES_TO_MATCH:
        yield from _narrow_quickly(i, j, before, after)
        return
    for tag, i1, i2, j1, j2 in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            yield Block(i + i1, i + i2, j + j1, j + j2)


def _narrow_quickly(i: int, j: int, before: list[str], after: list[str]) -> Iterator[Block]:
    """difflib takes minutes on long files, so those are matched a window at a time."""
    done_old = done_new = 0
    window = _MOST_LINES_TO_MATCH // 3
    while done_old < len(before) or done_new < len(after):
        old, new = before[done_old : done_old + window], after[done_new : done_new + window]
        opcodes = SequenceMatcher(None, old, new).get_opcodes()
        if len(opcodes) > 1 and opcodes[-1][0] != "equal":
            opcodes.pop()
        for tag, i1, i2, j1, j2 in opcodes:
            if tag != "equal":
                yield Block(
                    i + done_old + i1, i + done_old + i2, j + done_new + j1, j + done_new + j2
                )
        done_old, done_new = done_old + opcodes[-1][2], done_new + opcodes[-1][4]


def nearby_groups(blocks: list[Block]) -> list[list[Block]]:
    """Blocks whose context lines would touch, a group for each hunk."""
    groups: list[list[Block]] = []
    for block in blocks:
        if not groups or block.old_start - groups[-1][-1].old_end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(block)
    return groups


def _hunk(group: list[Block], old: list[str], new: list[str]) -> "Hunk":
    from unidiff.patch import Hunk, Line

    at = old_start = max(0, group[0].old_start - _CONTEXT)
    new_start = group[0].new_start - (group[0].old_start - old_start)
    old_end = min(len(old), group[-1].old_end + _CONTEXT)
    new_end = group[-1].new_end + (old_end - group[-1].old_end)
    lines = []
    for block in group:
        lines += [Line(text, " ") for text in old[at : block.old_start]]
        lines += [Line(text, "-") for text in old[block.old_start : block.old_end]]
        lines += [Line(text, "+") for text in new[block.new_start : block.new_end]]
        at = block.old_end
    lines += [Line(text, " ") for text in old[at:old_end]]
    if old_end == len(old):
        for line in lines:
            if not line.value.endswith("\n"):
                line.value += "\n\\ No newline at end of file\n"
    old_count, new_count = old_end - old_start, new_end - new_start
    hunk = Hunk(old_start + bool(old_count), old_count, new_start + bool(new_count), new_count)
    hunk.extend(lines)
    return hunk


def _quoted(path: str) -> str:
    """The path as git writes it: C-quoted unless it is plain."""
    raw = os.fsencode(path).decode("latin-1")
    if re.fullmatch(r"[!#-\[\]-~]+", raw):
        return raw
    return '"' + re.sub(r"[^ !#-\[\]-~]", lambda match: f"\\{ord(match[0]):03o}", raw) + '"'
