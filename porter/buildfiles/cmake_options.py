"""The options that the CMakeLists.txt of a folder gives a unit, without running CMake.

Definitions under an `if` count only where it tests an option or a variable that is surely on. An
include folder too many does no harm.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from porter.buildfiles import relocatable
from porter.buildfiles.cmake_syntax import Command, commands_of, expanded, items, unescaped
from porter.buildfiles.declared import declared_in
from porter.buildfiles.graphs import Derived
from porter.buildfiles.paths import parent_folders
from porter.caches import per_project
from porter.project.index import Project
from porter.syntax.source import Source

_KEYWORDS = frozenset({"PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"})
_TRUTH = dict.fromkeys(("ON", "TRUE", "YES", "1"), True) | dict.fromkeys(
    ("OFF", "FALSE", "NO", "0"), False
)
_STANDARD = re.compile(r"(?:(?:CXX|HIP|CUDA)_STANDARD |(?:cxx|hip|cuda)_std_)(\d\d)\b")
_FOR_KERNELS = re.compile(r"\$<\$<COMPILE_LANGUAGE:(?:CUDA|HIP)>:(?:SHELL:)?([^$]*)>")
_KERNEL_FLAGS = ("CMAKE_CUDA_FLAGS", "CMAKE_HIP_FLAGS", "CUDA_NVCC_FLAGS")


class _Given(NamedTuple):
    """`order` is the command's place in its file."""

    order: int
    arguments: list[str]
    for_kernels: list[str]


def cmake_arguments(
    project: Project, root: str, folder: str, unit: str, for_kernels: bool = False
) -> list[tuple[str, list[str]]]:
    """For each CMakeLists.txt down to the one in `folder`: its folder, and compiler arguments.

    `for_kernels` adds those that only the GPU's compiler gets.
    """
    found = []
    lists = _lists(project, root)(folder)
    while lists:
        found.append((lists.folder, lists.arguments(posixpath.basename(unit), for_kernels)))
        lists = lists.outer
    return found[::-1]


@per_project
def _lists(project: Project, root: str) -> "Derived[str, _Lists | None]":
    """The nearest CMakeLists.txt at or above each folder."""

    def derive(folder: str) -> _Lists | None:
        outer = lists(posixpath.dirname(folder)) if folder else None
        path = posixpath.join(folder, "CMakeLists.txt")
        source = project.source(path) if path in project.paths else None
        return _Lists(source, root, outer) if source else outer

    lists: Derived[str, _Lists | None] = Derived(derive, parent_folders, None)
    return lists


class _Lists:
    def __init__(self, source: Source, root: str, outer: "_Lists | None") -> None:
        self.folder, self.outer = posixpath.dirname(source.path), outer
        here = posixpath.join(root, self.folder).rstrip("/")
        top = dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), root)
        self._inherited: dict[str, str] = outer.handed_down if outer else top
        self._own = dict.fromkeys(("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"), here)
        self._for_all: list[_Given] = []
        self._for_target: dict[str, list[_Given]] = {}
        self._targets: dict[str, str] = {}  # for each file name, the first target that lists it
        self._last: list[str] = []
        taken: list[bool | None] = []  # for each open `if`; `None` where that is not known
        for order, command in enumerate(commands_of(source)):
            if command.name == "if":
                taken.append(self._holds(command.values))
            elif command.name == "endif":
                del taken[-1:]
            elif command.name in ("else", "elseif") and taken:
                taken[-1] = True if taken[-1] is False and command.name == "else" else None
            self._take(command, order, is_conditional=not all(taken))
        if declared_in(source, "cmake").relocatable:
            self._last.append(relocatable.HIPCC_OPTION)

    @cached_property
    def handed_down(self) -> dict[str, str]:
        return self._inherited | self._own

    def arguments(self, name: str, for_kernels: bool) -> list[str]:
        """If no target here lists the file, it gets the options of them all."""
        if name in self._targets:
            of_targets = self._for_target.get(self._targets[name], [])
        else:
            of_targets = [given for listed in self._for_target.values() for given in listed]
        in_order = sorted(self._for_all + of_targets)
        lists = (g.arguments + (g.for_kernels if for_kernels else []) for g in in_order)
        return [argument for arguments in lists for argument in arguments] + self._last

    def _holds(self, condition: list[str]) -> bool | None:
        negated = condition[:1] == ["NOT"]
        if len(condition) != 1 + negated:
            return None
        name = condition[-1]
        value = self._expand(name if "$" in name else f"${{{name}}}").upper()
        return _TRUTH[value] != negated if value in _TRUTH else None

    def _take(self, command: Command, order: int, is_conditional: bool) -> None:
        name, values = command.name, command.values
        if standards := _STANDARD.findall(" ".join(values)):
            self._last = [f"-std=c++{standards[-1]}"]
        for_kernels = [] if is_conditional else self._for_kernels(command)
        if for_kernels and not name.endswith("compile_options"):
            self._for_all.append(_Given(order, [], for_kernels))
        if re.search("add_(?:executable|library)", name):
            for item in (item for value in values[1:] for item in items(value)):
                self._targets.setdefault(posixpath.basename(item.text), values[0])
        elif name == "option" and values and not is_conditional:
            if not self._expand(f"${{{values[0]}}}"):
                self._own[values[0]] = values[2] if values[2:] else "OFF"
        elif name == "set" and values and not is_conditional:
            values = values[: values.index("CACHE")] if "CACHE" in values[1:] else values
            if "PARENT_SCOPE" not in values:
                self._own[self._expand(values[0])] = self._expand(";".join(values[1:]))
        elif values and (
            (arguments := list(self._arguments(command, is_conditional)))
            or (for_kernels and name.endswith("compile_options"))
        ):
            is_for_target = name.startswith("target_")
            given = self._for_target.setdefault(values[0], []) if is_for_target else self._for_all
            given.append(_Given(order, arguments, for_kernels))

    def _for_kernels(self, command: Command) -> list[str]:
        if command.name.endswith("compile_options"):
            texts = _FOR_KERNELS.findall(" ".join(self._values(command)))
        else:
            sets_flags = command.name in ("set", "string", "list") and any(
                value in _KERNEL_FLAGS for value in command.values[:2]
            )
            texts = self._values(command) if sets_flags and "REPLACE" not in command.values else []
        return " ".join(texts).replace(";", " ").split()

    def _arguments(self, command: Command, is_conditional: bool) -> Iterator[str]:
        name = command.name
        if name.endswith("include_directories"):
            for value in self._values(command):
                folders = (
                    [item.text for item in items(value)] if "$<" in value else value.split(";")
                )
                yield from (f"-I{f}" for f in folders if f and "$<" not in f)
        elif not is_conditional and name.endswith(
            ("compile_definitions", "add_definitions", "compile_options")
        ):
            values = (value for value in self._values(command) if "$<" not in value)
            for item in filter(None, (item for value in values for item in value.split(";"))):
                if name.endswith("compile_definitions"):
                    yield f"-D{item.removeprefix('-D')}"
                elif name == "add_definitions" or item.startswith("SHELL:"):
                    yield from re.split(r"\s+(?=-)", item.removeprefix("SHELL:").strip())
                else:
                    yield item

    def _values(self, command: Command) -> list[str]:
        values = command.values[1:] if command.name.startswith("target_") else command.values
        return [unescaped(self._expand(value)) for value in values if value not in _KEYWORDS]

    def _expand(self, text: str) -> str:
        return expanded(text, lambda name: self._own.get(name, self._inherited.get(name, "")))
