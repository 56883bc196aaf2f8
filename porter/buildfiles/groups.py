"""The scripts that share variables with one: those it includes, and those that include it."""

import posixpath
import re
from collections.abc import Callable

from porter.buildfiles.script import Script
from porter.caches import per_project, per_source
from porter.languages import language_of_path
from porter.project.index import Project
from porter.syntax.source import Source

Parse = Callable[[str, str], Script]

_MOST_INCLUDERS = 16
_MOST_SCRIPTS = 64
_INCLUDE_LINE = re.compile(rb"^[ \t]*(?:-?s?include|source|\.)[ \t]([^\n]*)", re.M)


@per_source
def _parsed(source: Source, parse: Parse) -> Script:
    return parse(source.path, source.text)


def group_of(project: Project, script: Script, parse: Parse) -> list[Script]:
    """`script` comes first."""
    group = {script.path: script}

    def load(path: str) -> Script | None:
        if path not in group and len(group) < _MOST_SCRIPTS and (source := project.source(path)):
            return _parsed(source, parse)
        return None

    included = [script.path]
    for path in included:
        name = posixpath.basename(path)
        candidates = [] if name == "Makefile" else _includers(project).get(name, [])
        for includer in filter(None, map(load, candidates[:_MOST_INCLUDERS])):
            if any(_resolve(project, includer.path, i) == path for i in includer.includes):
                group[includer.path] = includer
                included.append(includer.path)
    pending = list(group.values())
    for reader in pending:
        for written in reader.includes:
            if (found := _resolve(project, reader.path, written)) and (other := load(found)):
                group[found] = other
                pending.append(other)
    return list(group.values())


def _resolve(project: Project, path: str, written: str) -> str | None:
    """A leading variable may be any folder above: `include $(TOP)/common.mk`."""
    folder = posixpath.dirname(path)
    tail = re.sub(r"^.*\$(?:\w+|.*[)}])/?", "", written)
    while True:
        candidate = posixpath.normpath(posixpath.join(folder, tail))
        if candidate in project.paths:
            return candidate
        if not folder:
            return None
        folder = posixpath.dirname(folder)


@per_project
def _includers(project: Project) -> dict[str, list[str]]:
    """For each file name, the scripts that seem to include it."""
    found: dict[str, list[str]] = {}
    for path in sorted(project.paths):
        if language_of_path(path) in ("make", "shell"):
            for line in _INCLUDE_LINE.findall(project.read(path) or b""):
                for name in re.findall(r"[\w.+-]+(?=[\s\"']|$)", line.decode("utf-8", "replace")):
                    found.setdefault(name, []).append(path)
    return found
