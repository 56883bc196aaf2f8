"""The scripts that share variables with one: those it includes, and those that include it."""

import posixpath
from collections.abc import Iterable

from porter.buildfiles.build import Build
from porter.buildfiles.graphs import Derived, reachable
from porter.buildfiles.includes import ScriptLanguage, files_in, included_files, script_of
from porter.caches import per_project
from porter.project.index import Project


def build_of(project: Project, path: str, language: ScriptLanguage) -> Build:
    """The script with all that is read in any run that reads it."""
    return _groups(project, language).build_of(path)


def includers_of(project: Project, path: str, language: ScriptLanguage) -> list[str]:
    return _includers(project, language).get(path, [])


class _Groups:
    """Scripts with the same outermost includers have the same group, and share one `Build`."""

    def __init__(self, project: Project, language: ScriptLanguage) -> None:
        self._project, self._language = project, language
        self._tops: Derived[str, frozenset[str]] = Derived(
            self._derive_tops, self._includers, frozenset()
        )
        self._whole: dict[frozenset[str], Build] = {}
        self._split: dict[frozenset[str], Build] = {}

    def build_of(self, path: str) -> Build:
        tops = self._tops(path)
        if tops not in self._split:
            self._split[tops] = self._with_common_part(tops)
        build = self._split[tops]
        return build if path in build.paths else self._with_all(tops)

    def _included(self, path: str) -> tuple[str, ...]:
        return included_files(self._project, path, self._language)

    def _includers(self, path: str) -> list[str]:
        if posixpath.basename(path) == "Makefile":  # a run starts there
            return []
        return includers_of(self._project, path, self._language)

    def _derive_tops(self, path: str) -> frozenset[str]:
        tops = {self._tops(includer) for includer in self._includers(path)}
        if not tops or not all(tops):  # in a circle, any file may be the first
            return frozenset(reachable([path], self._includers))
        return tops.pop() if len(tops) == 1 else frozenset().union(*tops)

    def _with_all(self, tops: frozenset[str]) -> Build:
        if tops not in self._whole:
            self._whole[tops] = self._build(reachable(tops, self._included), None)
        return self._whole[tops]

    def _with_common_part(self, tops: frozenset[str]) -> Build:
        """Files that several include are set apart, to be worked out once for all of those."""

        def private(path: str) -> list[str]:
            return [other for other in self._included(path) if len(self._includers(other)) < 2]

        own = reachable(tops, private)
        shared = frozenset(other for path in own for other in self._included(path)) - own
        if not shared:
            return self._build(own, None)
        common = self._with_all(shared)
        return self._build(own - common.paths, common)

    def _build(self, paths: Iterable[str], common: Build | None) -> Build:
        sources = filter(None, map(self._project.source, sorted(paths)))
        return Build([script_of(source, self._language) for source in sources], common)


@per_project
def _groups(project: Project, language: ScriptLanguage) -> _Groups:
    return _Groups(project, language)


@per_project
def _includers(project: Project, language: ScriptLanguage) -> dict[str, list[str]]:
    def included(path: str) -> tuple[str, ...]:
        return included_files(project, path, language)

    found: dict[str, list[str]] = {}
    for path in sorted(reachable(files_in(project, language), included)):
        for other in included(path):
            found.setdefault(other, []).append(path)
    return found
