"""A stand-in for a tree, made mostly of links, for a compiler that has no overlay of files."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from porter.languages import C_FAMILY, language_of_path


def make_mirror(root: Path, contents: Mapping[str, bytes], top: Path) -> None:
    """Lays out the file system under `top`, with `contents` in place of the tree's own files.

    Each folder in and above the tree is a real one, so that `..` never leads back to an original,
    and an include that leaves the tree still works.
    """
    for folder in reversed(root.parents):
        _link_entries(folder, top, but=root)
    _link_tree(root, top)
    for path, content in contents.items():
        file = mirrored(root / path, top)
        if file.parent.resolve().is_relative_to(top):  # never through a link
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            file.write_bytes(content)


def mirrored(path: Path, top: Path) -> Path:
    return top / path.relative_to(path.anchor)


def _link_entries(folder: Path, top: Path, but: Path) -> None:
    mirrored(folder, top).mkdir(exist_ok=True)
    for entry in _entries(folder):
        if not but.is_relative_to(entry.path):
            mirrored(Path(entry), top).symlink_to(entry.path)


def _link_tree(root: Path, top: Path) -> None:
    folders = [root]
    for folder in folders:
        mirrored(folder, top).mkdir()
        for entry in _entries(folder):
            place = Path(entry)
            if entry.is_symlink():
                target = mirrored(Path(os.path.realpath(place)), top)
                link = mirrored(place, top)
                link.symlink_to(os.path.relpath(target, link.parent))
            elif entry.is_dir() and entry.name != ".git" and place != top.parent:
                folders.append(place)
            elif language_of_path(entry.name) in C_FAMILY and entry.is_file():
                # gcc follows a link to a system header, and looks for its includes over there.
                with suppress(OSError):
                    shutil.copyfile(place, mirrored(place, top))
            else:
                mirrored(place, top).symlink_to(place)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
