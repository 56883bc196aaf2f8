"""The options that a tree's own Makefile or CMake files give a unit, found without running them."""

import posixpath
from pathlib import Path

from porter.buildfiles.cmake_options import cmake_arguments
from porter.buildfiles.includes import MAKEFILE_NAMES
from porter.buildfiles.make_options import make_arguments
from porter.project.index import Project
from porter.verify.flags import Option, read_options


def options_from_build_files(project: Project, root: Path, unit: str) -> list[Option]:
    """From the nearest folder, at or above the unit, that holds a Makefile or CMakeLists.txt."""
    folder = unit
    while folder:
        folder = posixpath.dirname(folder)
        for name in MAKEFILE_NAMES:
            if _has_text(project, path := posixpath.join(folder, name)):
                return list(read_options(make_arguments(project, path, unit), root / folder))
        if _has_text(project, posixpath.join(folder, "CMakeLists.txt")):
            given = cmake_arguments(project, root.as_posix(), folder, unit)
            return [option for at, words in given for option in read_options(words, root / at)]
    return []


def _has_text(project: Project, path: str) -> bool:
    source = project.source(path) if path in project.paths else None
    return bool(source and source.text)
