"""Lets a rerun finish an interrupted `--in-place --warp native`.

Widening changes a kernel, its device functions and its launches together. A half-written tree
no longer shows what was proven, so the planned files are recorded before the first is replaced.
"""

import base64
import contextlib
import hashlib
import json
from pathlib import Path

from porter.discover import SCRATCH_SUFFIX, Tree
from porter.engine.tree import Port
from porter.errors import PorterError
from porter.output.writing import replace_file, write_in_place, write_product

_NAME = f".journal{SCRATCH_SUFFIX}"


def write_together(port: Port) -> list[str]:
    """`write_in_place`, with a journal that stays until every file is written."""
    journal = port.tree.root / _NAME
    plan = {
        file.path: [_digest(port.tree.read(file.path)), base64.b64encode(file.content or b"").decode()]
        for file in port.changed
        if not file.created
    }
    if not plan:
        return write_in_place(port)
    headers = port._replace(files=[file for file in port.changed if file.created])
    if failures := write_in_place(headers):
        return failures
    write_product(journal, json.dumps(plan).encode())
    failures = write_in_place(port._replace(files=[f for f in port.changed if not f.created]))
    if not failures:
        journal.unlink()
    return failures


def finish_interrupted(tree: Tree) -> None:
    """Writes what an earlier run planned, for each file that is still as that run found it."""
    journal = tree.root / _NAME
    if not journal.is_file():
        return
    try:
        plan = {
            path: (digest, base64.b64decode(content))
            for path, (digest, content) in json.loads(journal.read_bytes()).items()
        }
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise PorterError(f"{journal} is damaged: restore the tree and delete that file") from error
    for path in sorted(plan.keys() & set(tree.selected)):
        digest, content = plan[path]
        if _digest(tree.read(path)) == digest:
            _replace(tree.root / path, content)
    with contextlib.suppress(OSError):
        journal.unlink()


def _replace(path: Path, content: bytes) -> None:
    try:
        replace_file(path, content)
    except OSError as error:
        raise PorterError(f"cannot write {path}: {error.strerror}") from error


def _digest(content: bytes | None) -> str:
    return hashlib.sha256(content or b"").hexdigest()
