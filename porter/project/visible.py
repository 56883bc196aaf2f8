"""What one file can see: itself, what it includes, and the files that it is included into."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

from porter.languages import is_support_header, language_of_path
from porter.project.index import Project
from porter.syntax.directives import Macro
from porter.syntax.expansion import expand
from porter.syntax.expressions import Lookup, MaybeInt, evaluate
from porter.syntax.source import Source

T = TypeVar("T")

# A header that hundreds of programs share does not depend on what each of them declares.
_MOST_INCLUDERS = 12
_INITIALISER = re.compile(
    r"\s*(?:=(?!=)([^;,(){}]*+(?:\([^;{}]*\)[^;,(){}]*+)*)[;,}]|\{([^;{}]*)\})"
)
_CONSTANT_HEAD = re.compile(r"\b(?:const|constexpr)\b[^;{}()*&]*$|\benum\b[^;{}()]*\{[^;{}]*$")
_FLOATING = re.compile(r"\b(?:float|double)\s")


class VisibleFiles:
    def __init__(self, source: Source, project: Project) -> None:
        self.source, self.project = source, project
        self._macros: dict[str, list[Macro]] = {}
        self._constants: dict[str, MaybeInt] = {}

    @cached_property
    def visible(self) -> list[Source]:
        """The file, then the project's files that it includes, directly or not."""
        return [
            self.source,
            *self._load(self._reach([self.source.path], self.project.included)[1:]),
        ]

    @cached_property
    def includers(self) -> list[str]:
        """The files that include this one, directly or not, nearest first."""
        return self._reach([self.source.path], self.project.includers)[1:]

    @cached_property
    def context(self) -> list[Source]:
        """The includers and all else that they include: what a header may rely on unseen."""
        seen = {source.path for source in self.visible}
        paths = self._reach(self.includers[:_MOST_INCLUDERS], self.project.included)
        return self._load([path for path in paths if path not in seen])

    @cached_property
    def compiled_by_nvcc(self) -> bool:
        """Whether the file has a CUDA suffix, or is included by one that has."""
        if language_of_path(self.source.path) == "cuda":
            return True
        return any(language_of_path(path) == "cuda" for path in self.includers)

    def _reach(self, starts: list[str], step: Callable[[str], list[str]]) -> list[str]:
        order, seen = list(starts), set(starts)
        for path in order:
            fresh = [other for other in step(path) if other not in seen]
            seen.update(fresh)
            order += fresh
        return order

    def _load(self, paths: list[str]) -> list[Source]:
        """Support headers are left out, so that a second port sees what the first one saw."""
        own = (path for path in paths if not is_support_header(path))
        return [source for path in own if (source := self.project.source(path))]

    def mentioning(self, name: str) -> Iterator[Source]:
        """The visible files that hold the word `name`, then those of the context."""
        yield from (source for source in self.visible if name in source.names)
        yield from (source for source in self.context if name in source.names)

    def gather(self, name: str, find: Callable[[Source], list[T]]) -> list[T]:
        """All that `find` gives in the visible files that hold `name`; else in the context."""
        found = [item for source in self.visible if name in source.names for item in find(source)]
        if found:
            return found
        return [item for source in self.context if name in source.names for item in find(source)]

    def macros(self, name: str) -> list[Macro]:
        """The project's definitions of a macro, from every `#if` branch."""
        if name not in self._macros:
            self._macros[name] = self.gather(name, lambda source: source.macros.get(name, []))
        return self._macros[name]

    def expand(self, code: str) -> str:
        """Masked code with the project's macros expanded, where their definitions agree."""
        return expand(code, self._sole_macro)

    def _sole_macro(self, name: str) -> Macro | None:
        macros = self.macros(name)
        forms = {(macro.parameters, "".join(macro.text.split())) for macro in macros}
        return macros[0] if len(forms) == 1 else None

    def evaluate(self, code: str, lookup: Lookup | None = None) -> MaybeInt:
        """The value of masked code, through macros and constants. `lookup` replaces `constant`."""
        return evaluate(code if code.isdigit() else self.expand(code), lookup or self.constant)

    def constant(self, name: str) -> MaybeInt:
        """The value of a `const`, `constexpr` or enumerator, if all of that name agree.

        It does not look at block scopes, so a variable or parameter may hide the constant.
        """
        name = name.rpartition("::")[2]
        if name not in self._constants:
            self._constants[name] = None  # ends constants that refer to each other
            texts = set(self.gather(name, lambda source: initialisers(source, name)))
            try:
                values = {self.evaluate(text.strip()) for text in texts}
            except RecursionError:
                values = set()
            self._constants[name] = values.pop() if len(values) == 1 else None
        return self._constants[name]


def initialisers(source: Source, name: str) -> list[str]:
    """What each constant called `name` in the file is set to."""
    found = []
    for start, end in source.occurrences(name):
        match = _INITIALISER.match(source.code, end, end + 1000)
        head = match and _CONSTANT_HEAD.search(
            source.code_without_directives, max(0, start - 400), start
        )
        if match and head:
            # `const float ONE = 1;` is no integer: half of it is not 0.
            found.append("" if _FLOATING.search(head[0]) else match[1] or match[2] or "")
    return found
