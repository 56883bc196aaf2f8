"""Porting one text whose result is printed, so that no support header can be written beside it."""

from pathlib import Path

from porter.encoding import NOT_TEXT
from porter.engine.tree import Port, Wanted, Worker
from porter.errors import PorterError
from porter.limits import MAX_FILE_BYTES
from porter.project.discover import Tree
from porter.settings import Settings

STANDARD_INPUT = "stdin.cu"


def port_standalone(given: bytes | Tree, settings: Settings, wanted: Wanted) -> Port:
    """`given` is standard input's bytes, or a tree of one file. The result always has content."""
    tree = given if isinstance(given, Tree) else Tree.of_files(Path.cwd(), {STANDARD_INPUT: given})
    path = tree.selected[0]
    original = tree.read(path)
    if original is None or len(original) > MAX_FILE_BYTES:
        raise PorterError(f"{path} is unreadable, or larger than {MAX_FILE_BYTES >> 20} MiB")
    worker = Worker(tree, settings, wanted._replace(content=True), embedded=True)
    if not worker.project.source(path):
        raise PorterError(f"cannot read {path}: {NOT_TEXT}")
    file = worker.port(path)
    return Port(tree, settings, [file if file.changed else file._replace(content=original)])
