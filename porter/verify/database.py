"""Reading `compile_commands.json`, which may come from the CUDA build of the original tree."""

import json
import os
import shlex
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from porter.buildfiles.programs import runs_host_compiler
from porter.encoding import read_text, text_of
from porter.errors import PorterError
from porter.verify.flags import Built, read_options

NAME = "compile_commands.json"


class _Entry(NamedTuple):
    file: Path
    folder: Path
    words: list[str]


def find_database(root: Path, given: Path | None) -> Path | None:
    """The file that was given, else the nearest in the tree, its build folders or its parents."""
    if given:
        return given / NAME if given.is_dir() else given
    for folder in (root, *root.parents):
        candidates = [folder / NAME, *sorted(folder.glob(f"*build*/{NAME}"))]
        if found := next(filter(os.path.isfile, candidates), None):
            return found
        if (folder / ".git").exists():
            break
    return None


def read_database(
    database: Path, root: Path, paths: Collection[str], may_have_moved: bool
) -> dict[str, Built]:
    """The options of each of `paths` that the database lists."""
    entries = list(_entries(database))
    original = _original_root(entries, root, paths) if may_have_moved else root
    found: dict[str, Built] = {}
    for entry in entries:
        if not entry.file.is_relative_to(original):
            continue
        path = entry.file.relative_to(original).as_posix()
        if path in paths and path not in found:
            options = read_options(_with_response_files(entry, original, root), entry.folder)
            moved = [
                option._replace(value=str(_moved(Path(option.value), original, root)))
                if option.is_path
                else option
                for option in options
            ]
            found[path] = Built(moved, runs_host_compiler(entry.words))
    return found


def _entries(database: Path) -> Iterator[_Entry]:
    try:
        listed = json.loads(read_text(database))
    except (ValueError, RecursionError) as error:
        raise PorterError(f"{database} is not valid JSON: {error}") from error
    if not isinstance(listed, list):
        raise PorterError(f"{database} is no compile database: it must hold a list of commands")
    for number, entry in enumerate(listed, 1):
        try:
            folder = database.absolute().parent / entry.get("directory", ".")
            words = entry.get("arguments") or shlex.split(entry["command"] + "")
            yield _Entry((folder / entry["file"]).resolve(), folder, [word + "" for word in words])
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise PorterError(
                f'{database}: entry {number} needs a "file", and "arguments" or a "command"'
                " whose quotes are closed"
            ) from error


def _original_root(entries: list[_Entry], root: Path, paths: Collection[str]) -> Path:
    """Where the tree stood when the database was written: the place that explains most entries."""
    if any(entry.file.is_relative_to(root) for entry in entries):
        return root
    votes = Counter(
        parent
        for entry in entries
        for parent in reversed(entry.file.parents)
        if entry.file.relative_to(parent).as_posix() in paths
    )
    return votes.most_common(1)[0][0] if votes else root


def _moved(path: Path, original: Path, root: Path) -> Path:
    """The ported tree's copy of a path. Generated headers may exist only in the original."""
    if not path.is_relative_to(original):
        return path
    copy = root / path.relative_to(original)
    return copy if copy.exists() else path


def _with_response_files(entry: _Entry, original: Path, root: Path) -> Iterator[str]:
    words = iter(entry.words[1:])
    for word in words:
        name, _, value = word.partition("=")
        if name in ("--options-file", "-optf") or word.startswith("@"):
            written = word[1:] if word.startswith("@") else value or next(words, "")
            try:
                file = _moved((entry.folder / written).resolve(), original, root)
                if file.is_file():
                    yield from shlex.split(text_of(file.read_bytes()))
            except (OSError, ValueError) as error:
                raise PorterError(f"cannot read the options in {written}: {error}") from error
        else:
            yield word
