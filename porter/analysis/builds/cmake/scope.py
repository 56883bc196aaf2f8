"""What a CMake file can know of its project: variables from the folders above, and targets."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from porter.analysis.builds import flags
from porter.buildfiles.cmake_syntax import Command, commands_of, variables_in
from porter.buildfiles.cmake_variables import assigned_items
from porter.buildfiles.cmake_variables import assignment as assignment
from porter.caches import per_project
from porter.languages import language_of_path
from porter.project.index import Project
from porter.unit import Unit

DEFAULT_OPTIONS = f"{flags.OPTIMISE_DEVICE} {flags.ALLOW_NARROWING}"

# A ported file counts too, so that a file's port does not depend on whether the others are done.
_ENABLES_CUDA = re.compile(
    rb"(?i:project|enable_language)\s*\([^()]*\bCUDA\b|(?i:find_package)\s*\(\s*CUDA\b|"
    + DEFAULT_OPTIONS.encode()
)
_LIBRARY = re.compile(rb"(?i:add_library)\s*\(\s*([\w.+-]+)")


class _ProjectFacts(NamedTuple):
    enables_cuda: bool
    libraries: frozenset[str]


@per_project
def project_facts(project: Project) -> _ProjectFacts:
    texts = [project.read(p) or b"" for p in project.paths if language_of_path(p) == "cmake"]
    names = (name.decode() for text in texts for name in _LIBRARY.findall(text))
    return _ProjectFacts(any(map(_ENABLES_CUDA.search, texts)), frozenset(names))


class CMakeScope:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.commands = commands_of(unit.source)

    @cached_property
    def _setters(self) -> dict[str, list[Command]]:
        found: dict[str, list[Command]] = {}
        for commands in (self.commands, *self._above()):
            for command in commands:
                if assigned := assignment(command):
                    found.setdefault(assigned[0], []).append(command)
        return found

    def _above(self) -> Iterator[list[Command]]:
        folder, project = self.unit.path, self.unit.project
        while folder:
            folder = posixpath.dirname(folder)
            path = posixpath.join(folder, "CMakeLists.txt")
            if path != self.unit.path and path in project.paths and (above := project.source(path)):
                yield commands_of(above)

    @cached_property
    def targets(self) -> set[str]:
        """Those that this file makes."""
        makers = (c for c in self.commands if re.search(r"add_(?:exec|library|module)", c.name))
        return {name for command in makers for name in command.values[:1]}

    def setters(self, name: str) -> list[Command]:
        return self._setters.get(name, [])

    def values(self, name: str) -> list[str]:
        return [item for command in self.setters(name) for item in assigned_items(command)]

    def leaves(self, texts: list[str]) -> list[str]:
        """`texts` with whole variables replaced by all their values. Unknown ones stay."""
        pending, found, seen = list(texts), [], set()
        for text in pending:
            name = text[2:-1] if re.fullmatch(r"\$\{[\w.-]+\}", text) else ""
            if not self.setters(name):
                found.append(text)
            elif name not in seen:
                seen.add(name)
                pending += self.values(name)
        return found

    def feeding(self, is_wanted: Callable[[Command], object]) -> set[str]:
        """The variables whose values reach the wanted commands of this file."""
        commands = [command for command in self.commands if is_wanted(command)]
        found: set[str] = set()
        own = set(map(id, self.commands))
        for command in commands:
            for name in variables_in(self.unit.source.text_of(command.span)):
                if name not in found:
                    found.add(name)
                    commands += [c for c in self.setters(name) if id(c) in own]
        return found
