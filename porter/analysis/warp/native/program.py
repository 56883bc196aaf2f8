"""Functions across files: where each is defined, and every place that names it."""

import re
from collections.abc import Iterator
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from porter.analysis.warp.native.values import Refusal
from porter.languages import C_FAMILY, language_of_path
from porter.model import Span
from porter.project.file_sets import FileSet
from porter.project.index import Project
from porter.semantic.signatures import definitions_in
from porter.settings import Settings
from porter.syntax.masking import words
from porter.syntax.outline import Function
from porter.unit import Unit

_DECLARED = re.compile(rb"(?:void|__device__)\b[^;{}=]{0,300}")
_CALLED = re.compile(rb"\b(\w++)\s*+\(")


class Definition(NamedTuple):
    path: str
    function: Function


class Mention(NamedTuple):
    path: str
    at: Span


class Program:
    """Its answers do not depend on which file is being ported, so all files get the same plan."""

    def __init__(self, project: Project, settings: Settings) -> None:
        self.project, self.settings = project, settings
        self._units: dict[str, Unit] = {}
        self._words: dict[Definition, frozenset[str]] = {}
        self._linked: dict[str, FileSet] = {}
        self._mentions: dict[Definition, list[Mention]] = {}

    def unit(self, path: str) -> Unit:
        if path not in self._units:
            source = self.project.source(path)
            if not source:
                raise Refusal(f"{path} cannot be read")
            self._units[path] = Unit(source, self.project, self.settings)
        return self._units[path]

    def place(self, path: str, offset: int) -> str:
        return f"{path}:{self.unit(path).source.position(offset)[0]}"

    def is_kernel(self, definition: Definition) -> bool:
        return self.unit(definition.path).semantic.space(definition.function) == "kernel"

    def definitions(self, path: str, name: str) -> list[Definition]:
        """Those that the file can see."""
        found = self.unit(path).files.gather(definitions_in, name)
        return [Definition(source.path, function) for source, function in found]

    def definitions_anywhere(self, name: str) -> list[Definition]:
        sources = (self.unit(path).source for path in self._declarers.get(name, ()))
        return [
            Definition(s.path, f) for source in sources for s, f in definitions_in(source, name)
        ]

    def expanded_words(self, path: str, code: str) -> set[str]:
        """The words of `code`, and of the macros that it uses."""
        found = set(words(code))
        pending = list(found)
        for word in pending:
            macros = () if word[0].isdigit() else self.unit(path).files.macros(word)
            fresh = {w for m in macros for w in words(m.text) if w not in (m.parameters or ())}
            pending += fresh - found
            found |= fresh
        return found

    def reachable_words(self, start: Definition) -> frozenset[str]:
        """The words of a function and of all that it may call."""
        if start not in self._words:
            found: set[str] = set()
            pending, seen = [start], {start}
            for path, function in pending:
                fresh = self.expanded_words(path, self.unit(path).source.code_of(function.span))
                for word in fresh - found:
                    callees = [d for d in self.definitions(path, word) if d not in seen]
                    seen.update(callees)
                    pending += callees
                found |= fresh
            self._words[start] = frozenset(found)
        return self._words[start]

    def mentions(self, definition: Definition) -> list[Mention]:
        """Every use of the function's name, in each file that could mean this function by it."""
        if definition not in self._mentions:
            paths = self._family(definition.path) | self._prototype_users(definition)
            name = definition.function.name
            self._mentions[definition] = [m for p in sorted(paths) for m in self._uses(p, name)]
        return self._mentions[definition]

    def possible_users(self, definition: Definition) -> FileSet:
        """A superset of the files that `mentions` looks in, which is quick to find."""
        name = definition.function.name
        if name not in self._linked:
            families = (self.unit(path).files.family for path in self._prototypes(name))
            self._linked[name] = reduce(or_, families, FileSet(self.project))
        return self.unit(definition.path).files.family | self._linked[name]

    def _prototypes(self, name: str) -> list[str]:
        """The files that declare a function of that name, and define none."""
        return [
            path
            for path in self._declarers.get(name, ())
            if (found := self.unit(path).source.functions_by_name.get(name))
            and not any(function.body for function in found)
        ]

    def _uses(self, path: str, name: str) -> Iterator[Mention]:
        source = self.project.source(path)
        for at in source.occurrences(name) if source else ():
            assert source
            function = None if source.directive_at(at.start) else source.function_at(at.start)
            if not function or function.name_span != at:
                yield Mention(path, at)

    def _family(self, path: str) -> set[str]:
        """The files that are compiled together with `path`."""
        return set(self.unit(path).files.family.paths)

    def _prototype_users(self, definition: Definition) -> set[str]:
        """The files that reach the function through a declaration, and the linker."""
        name = definition.function.name
        ours = self._family(definition.path)
        prototypes = self._prototypes(name)
        rivals = (
            [d for d in self.definitions_anywhere(name) if d != definition] if prototypes else []
        )
        theirs = {path for rival in rivals for path in self._family(rival.path)}
        users: set[str] = set()
        for path in prototypes:
            if rivals and (path in ours) == (path in theirs):
                raise Refusal(f"{path} declares a `{name}` that could be one of several")
            if path not in theirs:
                users |= self._family(path)
        return users

    @cached_property
    def _declarers(self) -> dict[str, list[str]]:
        """For each name, the files that seem to declare it for the device: a superset."""
        found: dict[str, list[str]] = {}
        for path in sorted(self.project.paths):
            if language_of_path(path) in C_FAMILY and (data := self.project.read(path)):
                heads = b";".join(_DECLARED.findall(data.replace(b"\0", b"")))
                for name in set(_CALLED.findall(heads)):
                    found.setdefault(name.decode(), []).append(path)
        return found
