"""Telling a user's files from those that a patch or a report may replace."""

import os
import re
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path

from porter.errors import PorterError
from porter.languages import C_FAMILY, language_of_path
from porter.output.writing import real_path
from porter.project.config import FILE_NAMES

_PRODUCT_SUFFIXES = (".patch", ".diff", ".sarif")
_HEAD_BYTES = 4096
_PRODUCT_HEAD = re.compile(
    rb"""
      (?:diff\ .*\n(?:[a-z].*\n)*)? ---\ .*\n \+\+\+\ .*\n @@\     # a patch
    | \#\#\ HIP\ port\ of\ `.*`\ for\ gfx                          # Markdown
    | \#\#\ (?:Add\ an|Update\ the)\ AMD\ build\ of\ `.*`\ for\ gfx
    | \{\s* "version":\s*\d+,\s* "targets":\s*\[\s*\{\s* "name":\s*"gfx  # JSON
    | <!DOCTYPE\ html>\s (?:<.*\n)*? <title>.*:\ port\ to\ HIP</title>   # HTML
    """,
    re.VERBOSE,
)
_TOP_FILES = frozenset(
    "Makefile makefile GNUmakefile CMakeLists.txt meson.build setup.py"
    " README README.md README.rst README.txt".split()
).union(FILE_NAMES)
_PROJECT_MARKS = _TOP_FILES | {".git", ".hg", ".svn"}


def is_named_like_source(path: Path, own: list[Path]) -> bool:
    """In the folders that are `own`, such a name is a slip even if no file has it yet."""
    target = real_path(path)
    names = [each for each in (path, target) if each.suffix.lower() not in _PRODUCT_SUFFIXES]
    return any(map(target.is_relative_to, own)) and any(map(_is_source, names))


def loss_at(path: Path, own: list[Path], read: Collection[Path] = ()) -> str | None:
    """What would be lost if `path` were replaced, if anything.

    `own` are the folders that this run ports from and to, and `read` the files of its options.
    """
    target = real_path(path)
    head = _head(target)
    if not head:
        return None
    if target in read:
        return f"{target}, which this command reads"
    if target.suffix.lower() in _PRODUCT_SUFFIXES or _PRODUCT_HEAD.match(head):
        return None
    if _is_source(target):
        return f"{target}, which is named like a source file, a build file or porter's settings"
    # A project may reach one of its files through a link, and a CI job its summary.
    place = target if _is_ci_summary(target) else real_path(path.parent) / path.name
    if target.name in _TOP_FILES or any(_is_in_project(file, own) for file in {target, place}):
        return f"{target}, a file of the project that is no earlier patch or report"
    return None


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise PorterError(
            f"cannot tell what {path} holds: {error.strerror}; pass --overwrite to replace it"
        ) from error


def _is_source(path: Path) -> bool:
    return bool(language_of_path(path.name)) or path.name in FILE_NAMES


def _is_in_project(file: Path, own: list[Path]) -> bool:
    if any(map(file.is_relative_to, own)) or any(map(_is_marked, _folders_above(file))):
        return True
    around = _folders_above(own[0] / "_") if own else []
    if not any(map(_is_marked, around)) and any(
        file.is_relative_to(folder) and _holds_sources(folder) for folder in around
    ):
        return not _is_named_by_ci(file)
    # Nothing marks a project's top, so it may be where `porter scan src` was typed.
    current = Path.cwd()
    holds_input = not own or own[0].is_relative_to(current)
    return holds_input and file.is_relative_to(current) and not _is_ci_summary(file)


def _folders_above(file: Path) -> list[Path]:
    """A stray Makefile in a shared folder does not make a project of all that lies below it."""
    from tempfile import gettempdir

    shared = {real_path(Path(folder)) for folder in (gettempdir(), _home(), file.anchor)}
    return list(takewhile(lambda folder: folder not in shared, file.parents))


def _is_marked(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in _PROJECT_MARKS)


def _holds_sources(folder: Path) -> bool:
    return any(language_of_path(path.name) in C_FAMILY for path in folder.glob("*"))


def _home() -> str:
    return os.path.expanduser("~")  # noqa: PTH111 (Path's raises for a user with no home)


def _is_ci_summary(file: Path) -> bool:
    return "summary" in file.name.lower() or _is_named_by_ci(file)


def _is_named_by_ci(file: Path) -> bool:
    named = os.environ.get("GITHUB_STEP_SUMMARY")
    return bool(named and real_path(Path(named)) == file)
