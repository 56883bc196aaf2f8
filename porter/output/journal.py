"""The renames of `--in-place`, and the record from which a later run finishes or undoes them.

Each new file waits beside the old one. Until the last rename, each old file keeps a second name.
"""

import contextlib
import errno
import json
import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from porter.engine.tree import digest
from porter.errors import PorterError
from porter.output.writing import (
    copy_permissions,
    real_path,
    remove,
    scratch_path,
    write_atomically,
)
from porter.project.discover import SCRATCH_SUFFIX, Tree, read_file

_NAME = f".journal{SCRATCH_SUFFIX}"


class ChangedError(Exception):
    """A file is no longer the one that was ported. The message says how."""


@dataclass(frozen=True)
class Swap:
    """A file, and the digests of its bytes as read and as ported. A new one has no `old`."""

    path: Path
    old: str | None
    new: str

    @cached_property
    def scratch(self) -> Path:
        return scratch_path(self.path)

    @cached_property
    def backup(self) -> Path:
        return self.scratch.with_suffix(f".old{SCRATCH_SUFFIX}")

    def check(self) -> None:
        """Raises unless the file is as it was read, and may be written."""
        if os.path.realpath(self.path) != str(self.path):
            raise ChangedError("it is a link now, or lies behind one")
        if (now := _digest_at(self.path)) != self.old:
            verb = "deleted" if now is None else "created" if self.old is None else "changed"
            raise ChangedError(f"it was {verb} while porter was working")
        if self.old and not os.access(self.path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))

    def make(self) -> None:
        self.check()
        remove(self.backup)
        if self.old:
            copy_permissions(self.path, self.scratch)
            with contextlib.suppress(OSError):  # with no hard links, there is only no undoing
                os.link(self.path, self.backup)
        self.scratch.replace(self.path)
        # A save between the check and the rename went to the old file.
        if _digest_at(self.backup) not in (None, self.old):
            self.backup.replace(self.path)
            raise ChangedError("it was changed while porter was working")

    def can_undo(self) -> bool:
        return os.path.lexists(self.backup) and self.holds(self.new)

    def undo(self) -> None:
        copy_permissions(self.path, self.backup)
        self.backup.replace(self.path)

    def holds(self, wanted: str | None) -> bool:
        try:
            return _digest_at(self.path) == wanted
        except OSError:
            return False


def _digest_at(path: Path) -> str | None:
    """`None` if nothing is there; empty for what porter cannot have read."""
    try:
        is_file = stat.S_ISREG(path.lstat().st_mode)
    except FileNotFoundError:
        return None
    data = read_file(path) if is_file else None
    return "" if data is None else digest(data)


def record(root: Path, swaps: Iterable[Swap]) -> None:
    plan = {swap.path.relative_to(root).as_posix(): [swap.old, swap.new] for swap in swaps}
    # With no room for a journal each file is still whole, so the work goes on.
    with contextlib.suppress(OSError):
        write_atomically(root / _NAME, json.dumps(plan).encode())


def clear(root: Path, swaps: list[Swap]) -> None:
    """The journal goes before the waiting files, which show what it has not yet renamed."""
    for swap in swaps:
        remove(swap.backup)
    remove(root / _NAME)
    remove(scratch_path(root / _NAME))
    for swap in swaps:
        remove(swap.scratch)


def finish_interrupted(tree: Tree) -> bool:
    """Deals with each run that was killed in the tree or below. Says whether there was one."""
    for outer in tree.root.parents:
        if _is_interrupted(outer) and any(s.path.is_relative_to(tree.root) for s in _read(outer)):
            raise PorterError(
                f"a port of {outer} was interrupted; to finish it, run that command again first"
            )
    folders = {""}
    for folder in tree.selected:
        while (folder := folder.rpartition("/")[0]) not in folders:
            folders.add(folder)
    roots = [tree.root / each for each in sorted(folders) if _is_interrupted(f"{tree.root}/{each}")]
    for root in roots:
        _finish(root, _read(root))
    return bool(roots)


def _is_interrupted(root: Path | str) -> bool:
    return os.path.lexists(f"{root}/{_NAME}")


def _read(root: Path) -> list[Swap]:
    try:
        plan = dict(json.loads((root / _NAME).read_bytes()))
        swaps = [Swap(root / path, old, new) for path, (old, new) in plan.items()]
        inside = (swap for swap in swaps if root in swap.path.parents)
        return [swap for swap in inside if real_path(swap.path.parent) == swap.path.parent]
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise PorterError(f"{root / _NAME} is damaged: delete it, and run porter again") from error


def _finish(root: Path, swaps: list[Swap]) -> None:
    """Makes the renames that are left. If one no longer fits, undoes the others instead.

    Either way, no file is then ported beside others that an earlier run has changed.
    """
    waiting, made, stale = [], [], []
    for swap in swaps:
        is_waiting, is_old = swap.scratch.exists(), swap.holds(swap.old)
        if is_waiting and is_old:
            waiting.append(swap)
        elif is_waiting or is_old:  # saved since, or taken back, as by `git checkout`
            stale.append(swap)
        elif swap.old:  # a new support header may stay
            made.append(swap)
    if stale and all(swap.can_undo() for swap in made):
        for swap in made:
            swap.undo()
        clear(root, swaps)
        return
    for swap in waiting:
        try:
            swap.make()
        except ChangedError as error:
            raise PorterError(f"{swap.path} was left as it is: {error}") from error
        except OSError as error:
            raise PorterError(f"cannot write {swap.path}: {error.strerror}") from error
    clear(root, swaps)
    if stale:
        raise PorterError(
            f"an interrupted port is finished but for {', '.join(str(s.path) for s in stale)},"
            " changed since then; run the same command again, and review the result there"
        )
