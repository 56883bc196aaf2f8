"""Let clang read a port that is only in memory."""

import json
import os
from pathlib import Path

from porter.engine.tree import Port
from porter.project.discover import Tree


def as_ported(port: Port, scratch: Path) -> Tree:
    tree = port.tree
    contents = tree.in_memory | {file.path: file.content or b"" for file in port.changed}
    if tree.in_memory:  # Standard input has no place on disk, and the compiler needs one.
        tree = tree._replace(root=scratch)
        for path in tree.in_memory:
            (scratch / path).write_bytes(contents[path])
    created = [file.path for file in port.changed if file.created]
    return tree._replace(others=[*tree.others, *created], in_memory=contents)


def overlay(tree: Tree, scratch: Path) -> list[str]:
    """Makes clang read the ported text in place of each changed file.

    Unlike a copy of the tree, this keeps includes that leave the tree working.
    """
    files = []
    for number, (path, content) in enumerate(tree.in_memory.items()):
        copy = scratch / f"{number}.ported"
        copy.write_bytes(content)
        files.append(
            {"type": "file", "name": str(tree.root / path), "external-contents": str(copy)}
        )
    description = {"version": 0, "use-external-names": False, "roots": files}
    overlay = scratch / "overlay.json"
    overlay.write_bytes(os.fsencode(json.dumps(description, ensure_ascii=False)))
    return [f"-ivfsoverlay{overlay}"] if files else []
