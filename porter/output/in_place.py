"""Rewriting a tree where it is, so that a rerun after any interruption gives the same result.

A port of one file can depend on the others as they were. So every new file is first written
beside the old one; a journal then records the plan, and only then do the renames begin.
"""

import contextlib
import errno
import json
import os
import signal
import zlib
from collections.abc import Iterator
from pathlib import Path

from porter.engine.tree import FilePort, Port
from porter.errors import PorterError
from porter.languages import C_FAMILY, is_support_header
from porter.output.writing import scratch_path, write_atomically, write_scratch
from porter.project.discover import SCRATCH_SUFFIX, Tree
from porter.support import header_path, topic_names

_JOURNAL = f".journal{SCRATCH_SUFFIX}"


def write_in_place(port: Port) -> list[str]:
    """Returns a message for each file that could not be written; the others still are."""
    root = port.tree.root
    failures: dict[str, str] = {}
    staged: list[FilePort] = []
    try:
        for file in sorted(port.changed, key=lambda file: not is_support_header(file.path)):
            try:
                _stage(root / file.path, file.content or b"")
                staged.append(file)
            except OSError as error:
                failures[file.path] = f"cannot write {root / file.path}: {error.strerror}"
        for file in list(staged) if failures else ():
            if reason := _held_back(port, file, failures):
                staged.remove(file)
                _discard(root / file.path)
                failures[file.path] = f"{root / file.path} was left as it is: {reason}"
        plan = {file.path: _checksum(port.tree, file.path) for file in staged}
        if len(plan) > 1:
            # With no room for a journal each file is still whole, so the work goes on.
            with contextlib.suppress(OSError):
                write_atomically(root / _JOURNAL, json.dumps(plan).encode())
    except BaseException:
        for file in staged:
            _discard(root / file.path)
        raise
    with _ctrl_c_deferred():
        return [*failures.values(), *_commit(root, list(plan))]


@contextlib.contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """The renames take a moment; finishing them leaves no scratch files behind."""
    pressed: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if pressed:
        raise KeyboardInterrupt


def finish_interrupted(tree: Tree) -> bool:
    """Makes the renames that an earlier run planned, for files as that run found them."""
    journal = tree.root / _JOURNAL
    if not os.path.lexists(journal):
        return False
    try:
        plan = dict(json.loads(journal.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise PorterError(f"{journal} is damaged: delete it, and run porter again") from error
    known = {*tree.selected, *tree.others, *tree.neighbours}
    known.update(map(header_path, topic_names()))
    paths = [path for path in plan if path in known]
    for path in paths:
        if plan[path] != _checksum(tree, path):
            _discard(tree.root / path)
    if failures := _commit(tree.root, [p for p in paths if scratch_path(tree.root / p).exists()]):
        raise PorterError(failures[0])
    return True


def _stage(path: Path, content: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    path.parent.mkdir(exist_ok=True)
    write_scratch(path, content)


def _held_back(port: Port, file: FilePort, failures: dict[str, str]) -> str | None:
    if is_support_header(file.path):
        return None
    if file.pieces and any(map(is_support_header, failures)):
        return "it needs the support headers"
    if port.settings.warp == "native" and file.language in C_FAMILY:
        return "with --warp native, sources change together or not at all"
    return None


def _commit(root: Path, paths: list[str]) -> list[str]:
    failures = []
    for path in paths:
        try:
            scratch_path(root / path).replace(root / path)
        except OSError as error:
            _discard(root / path)
            failures.append(f"cannot write {root / path}: {error.strerror}")
    for leftover in (root / _JOURNAL, scratch_path(root / _JOURNAL)):
        with contextlib.suppress(OSError):
            leftover.unlink()
    return failures


def _discard(path: Path) -> None:
    with contextlib.suppress(OSError):
        scratch_path(path).unlink()


def _checksum(tree: Tree, path: str) -> int:
    return zlib.crc32(tree.read(path) or b"")
