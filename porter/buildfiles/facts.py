"""What the build says about a source file.

A source's build files are the Makefiles, CMakeLists.txt, setup.py and shell scripts in its folder
and above it, and the files that those include. None is parsed unless it holds the word in question.
"""

from collections.abc import Iterator

from porter.buildfiles import relocatable
from porter.buildfiles.declared import Declared, Language, declared_in, names_in
from porter.buildfiles.graphs import reachable
from porter.buildfiles.includes import MAKEFILE_NAMES, files_in, included_files
from porter.caches import per_project
from porter.project.index import Project

_File = tuple[str, Language]

_ENTRY_POINTS: dict[str, Language] = {
    **dict.fromkeys(MAKEFILE_NAMES, "make"),
    "CMakeLists.txt": "cmake",
    "setup.py": "python",
}
# A question looks at each group in turn, so a folder that includes more has them joined into one.
_MOST_SEPARATE_GROUPS = 8


def sets_macro(project: Project, path: str, name: str) -> bool:
    """Whether a build file defines the macro, in any branch."""
    return _sets_macro(project, _folder_of(path), name)


def mentions_macro(project: Project, path: str, name: str) -> bool:
    """Whether a build file may define the macro: it holds the word outside comments."""
    return _mentions_macro(project, _folder_of(path), name)


def asks_for_relocatable_code(project: Project, path: str) -> bool:
    """Whether a build file, ported or not, asks for it in any branch."""
    return _asks_for_relocatable_code(project, _folder_of(path))


def _folder_of(path: str) -> str:
    """With its closing slash; empty for the root."""
    return path[: path.rfind("/") + 1]


@per_project
def _sets_macro(project: Project, folder: str, name: str) -> bool:
    return any(name in file.macros for file in _index(project).holding(folder, name))


@per_project
def _mentions_macro(project: Project, folder: str, name: str) -> bool:
    return any(name in file.names for file in _index(project).holding(folder, name))


@per_project
def _asks_for_relocatable_code(project: Project, folder: str) -> bool:
    last_words = {spelling.rpartition("-")[2] for spelling in relocatable.spellings()}
    files = (file for word in sorted(last_words) for file in _index(project).holding(folder, word))
    return any(file.relocatable for file in files)


class _Index:
    """The words of the build files that have been needed so far, comments included."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._holders: dict[str, set[_File]] = {}
        self._indexed: set[_File] = set()
        self._groups: dict[str, list[frozenset[_File]]] = {}
        self._closures: dict[frozenset[_File], frozenset[_File]] = {}
        self._scripts: dict[str, list[str]] = {}
        for path in files_in(project, "shell"):
            self._scripts.setdefault(_folder_of(path), []).append(path)

    def holding(self, folder: str, word: str) -> Iterator[Declared]:
        """What the folder's build files that hold `word` declare."""
        for group in self._groups_of(folder):
            for path, language in sorted(self._holders.get(word, set()) & group):
                if source := self._project.source(path):
                    yield declared_in(source, language)

    def _groups_of(self, folder: str) -> list[frozenset[_File]]:
        """The folder's build files, in sets that other folders share and so need not copy."""
        missing = [folder]
        while missing[-1] and missing[-1] not in self._groups:
            missing.append(_folder_of(missing[-1][:-1]))
        groups: list[frozenset[_File]] = []
        for outer in reversed(missing):
            if outer not in self._groups:
                self._groups[outer] = self._own_groups(outer) + groups
            groups = self._groups[outer]
        return groups

    def _own_groups(self, folder: str) -> list[frozenset[_File]]:
        named = ((folder + name, language) for name, language in _ENTRY_POINTS.items())
        own = {file for file in named if file[0] in self._project.paths}
        own.update((path, "shell") for path in self._scripts.get(folder, ()))
        included = {other for file in own for other in self._read(file)} - own
        if len(included) > _MOST_SEPARATE_GROUPS:
            return [self._closure(frozenset(own))]
        closures = [self._closure(frozenset({file})) for file in included]
        return [frozenset(own), *closures] if own else []

    def _closure(self, files: frozenset[_File]) -> frozenset[_File]:
        if files not in self._closures:
            self._closures[files] = frozenset(reachable(files, self._read))
        return self._closures[files]

    def _read(self, file: _File) -> list[_File]:
        """Indexes the file's words, and gives the files that it includes."""
        path, language = file
        if file not in self._indexed and (source := self._project.source(path)):
            self._indexed.add(file)
            for word in names_in(source.text):
                self._holders.setdefault(word, set()).add(file)
        if language == "python":
            return []
        return [(other, language) for other in included_files(self._project, path, language)]


@per_project
def _index(project: Project) -> _Index:
    return _Index(project)
