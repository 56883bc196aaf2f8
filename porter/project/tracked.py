"""The files that git tracks, which a `.gitignore` therefore does not hide."""

import os
import subprocess
from pathlib import Path


def tracked_files(root: Path) -> set[str]:
    """Relative to `root`. Empty with no repository, or no git to ask."""
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return set()
    # A repository's own settings may name a program to watch its files.
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z"]
    try:
        listed = subprocess.run(command, cwd=root, capture_output=True, check=False).stdout
    except OSError:
        return set()
    return set(os.fsdecode(listed).split("\0"))
