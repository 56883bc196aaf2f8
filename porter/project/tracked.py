"""The files that git tracks, which a `.gitignore` therefore does not hide."""

import os
import re
import subprocess
from pathlib import Path

from porter.languages import language_of_path

_GENERATED = re.compile(rb"(?i)generated|# Install script for|\Aset\(CMAKE_\w+_COMPILER ")
_HEAD_LENGTH = 400


def is_in_repository(root: Path) -> bool:
    return any((folder / ".git").exists() for folder in (root, *root.parents))


def is_hand_written_build_file(path: str, data: bytes) -> bool:
    """Projects ignore `Makefile`, `*.cmake` or `*.txt` as CMake's output, and track their own."""
    is_build_file = language_of_path(path) in ("make", "cmake", "build")
    return is_build_file and not _GENERATED.search(data[:_HEAD_LENGTH])


def tracked_files(root: Path) -> set[str]:
    """Relative to `root`. Empty with no git to ask."""
    # A repository's own settings may name a program to watch its files.
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z"]
    try:
        listed = subprocess.run(command, cwd=root, capture_output=True, check=False).stdout
    except OSError:
        return set()
    return set(os.fsdecode(listed).split("\0"))
