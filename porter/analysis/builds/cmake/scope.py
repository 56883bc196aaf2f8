"""What a CMake file can know of its project: variables from the folders above, and targets."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from porter.analysis.builds import flags
from porter.buildfiles.cmake_syntax import Command, commands_of, variables_in
from porter.buildfiles.cmake_variables import Visible, setters_in, visible_in, words_of
from porter.buildfiles.graphs import reachable
from porter.buildfiles.includes import files_in
from porter.buildfiles.variables import Test, Words
from porter.caches import per_project
from porter.project.index import Project
from porter.unit import Unit

DEFAULT_OPTIONS = f"{flags.OPTIMISE_DEVICE} {flags.ALLOW_NARROWING}"


@per_project
def enables_cuda(project: Project) -> bool:
    """A ported file counts too, so that one's port is the same whether or not others are done."""
    commands = _commands_in_files_with(project, "cuda", DEFAULT_OPTIONS.lower())
    return any(map(_enables_cuda, commands))


def _enables_cuda(command: Command) -> bool:
    if command.name in ("project", "enable_language"):
        return any(re.search(r"\bCUDA\b", value) for value in command.values)
    if command.name == "find_package":
        return command.values[:1] == ["CUDA"]
    return any(DEFAULT_OPTIONS in value for value in command.values)


@per_project
def own_libraries(project: Project) -> set[str]:
    commands = _commands_in_files_with(project, "add_library")
    return {name for c in commands if c.name.endswith("add_library") for name in c.values[:1]}


@per_project
def interface_libraries(project: Project) -> set[str]:
    """Those that compile nothing, so that CUDA's properties on them do nothing."""
    commands = _commands_in_files_with(project, "interface")
    return {
        c.values[0] for c in commands if c.name == "add_library" and "INTERFACE" in c.values[1:2]
    }


@per_project
def is_rewritten(project: Project) -> bool:
    return any(_commands_in_files_with(project, DEFAULT_OPTIONS.lower()))


@per_project
def lacks_standard(project: Project) -> bool:
    """Whether kernels would get an old standard from C++'s, which CMake takes in their place."""
    said = [" ".join(c.values) for c in _commands_in_files_with(project, "_standard")]
    is_old = any(re.search(r"CXX_STANDARD (?:98|11|14)\b", text) for text in said)
    return is_old and not any(re.search(r"(?:CUDA|HIP)_STANDARD ", text) for text in said)


@per_project
def stops_at_warnings(project: Project) -> bool:
    """Whether the host compiler may be given `-Werror`."""
    commands = _commands_in_files_with(project, "-werror", "warning_as_error")
    words = (value for command in commands for value in command.values)
    return any(
        re.search(r"-Werror(?![= ]*[a-z])|WARNING_AS_ERROR", word)
        and not re.search(r"CUDA>|Xcompiler", word)
        for word in words
    )


def _commands_in_files_with(project: Project, *words: str) -> Iterator[Command]:
    """`words` are in lower case. They spare the other files the parser."""
    for source in filter(None, map(project.source, files_in(project, "cmake"))):
        text = source.text.lower()
        if any(word in text for word in words):
            yield from commands_of(source)


class CMakeScope:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.commands = commands_of(unit.source)

    @cached_property
    def _visible(self) -> Visible:
        return visible_in(self.unit.project, self.unit.source)

    @cached_property
    def targets(self) -> set[str]:
        """Those that this file makes."""
        makers = (c for c in self.commands if re.search(r"add_(?:exec|library|module)", c.name))
        return {name for command in makers for name in command.values[:1]}

    @cached_property
    def picked_from(self) -> dict[str, set[str]]:
        """For each variable that `list(GET)` sets in this file, the lists."""
        found: dict[str, set[str]] = {}
        for command in self.commands:
            if command.name == "list" and len(command.values) > 2 and command.values[0] == "GET":
                found.setdefault(command.values[-1], set()).add(command.values[1])
        return found

    def values(self, name: str) -> Words | None:
        """`None` if neither this file nor one above sets the variable."""
        return self._visible.variables.get(name)

    def searched_for(self, name: str) -> list[str]:
        """The names that `find_library` is given for a variable."""
        names = self._visible.searched_for.get(name)
        return list(names.all_texts()) if names else []

    def has(self, texts: list[str], test: Test) -> bool:
        """Whether `texts` pass, with each whole variable that is set replaced by its values."""
        words = words_of(texts)
        return self._visible.variables.has(words, test) if words.references else words.passes(test)

    def feeding(self, is_wanted: Callable[[Command], object]) -> set[str]:
        """The variables whose values reach the wanted commands of this file."""
        source = self.unit.source

        def read_by(commands: list[Command]) -> list[str]:
            return [name for c in commands for name in variables_in(source.text_of(c.span))]

        wanted = [command for command in self.commands if is_wanted(command)]
        return reachable(read_by(wanted), lambda name: read_by(setters_in(source).get(name, [])))
