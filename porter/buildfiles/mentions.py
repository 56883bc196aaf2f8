"""What the build files above a source file say, read as plain text."""

import re

from porter.project.index import Project

_NAMES = ("Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "setup.py")


def build_mentions(project: Project, path: str, pattern: str) -> bool:
    """Whether a build file in the file's folder or above holds `pattern` outside comments."""
    parts = path.split("/")
    paths = ("/".join([*parts[:depth], name]) for depth in range(len(parts)) for name in _NAMES)
    texts = (project.read(path) or b"" for path in paths if path in project.paths)
    return any(re.search(pattern.encode(), re.sub(rb"#.*", b"", text)) for text in texts)
