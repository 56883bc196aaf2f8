"""Which definition of a macro counts at a place, and the `#if` branches that this decides."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from porter.buildfiles.facts import sets_macro
from porter.caches import per_source
from porter.project.visible import VisibleFiles
from porter.semantic.branches import is_conditional, is_excluded
from porter.semantic.names import MOST_NAMESAKES
from porter.syntax.brackets import Brackets
from porter.syntax.conditions import Assumptions
from porter.syntax.directives import Macro
from porter.syntax.expansion import expand
from porter.syntax.masking import words
from porter.syntax.source import Source


class MacroEvent(NamedTuple):
    """A `#define`, or with no `macro` an `#undef`."""

    source: Source
    at: int
    macro: Macro | None


@per_source
def events_in(source: Source, name: str) -> list[MacroEvent]:
    """In order."""
    found = [MacroEvent(source, macro.name_at, macro) for macro in source.macros.get(name, ())]
    found += [MacroEvent(source, at, None) for at in _undefs(source).get(name, ())]
    return sorted(found, key=lambda event: event.at)


@per_source
def _undefs(source: Source) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for name, span, rest in source.directives:
        if name == "undef":
            found.setdefault(source.code_of(rest).strip(), []).append(span.start)
    return found


class Macros(Assumptions):
    """As assumptions, it knows the macros that are beyond doubt. A build may define any other."""

    def __init__(self, files: VisibleFiles) -> None:
        super().__init__()
        self.files = files
        self._settled: dict[str, Macro | None] = {}

    def is_macro(self, name: str, source: Source, offset: int) -> bool:
        return next(self.definitions(name, source, offset), None) is not None

    def definitions(self, name: str, source: Source, offset: int) -> Iterator[MacroEvent]:
        """Those that may be in force at a place. In a directive, that is all of them."""
        if not self.files.macros(name):
            return
        own = [] if source.directive_at(offset) else events_in(source, name)
        if not own:
            yield from self.files.gather(_definitions_in, name)
            return
        for index in reversed(range(bisect_left(own, offset, key=lambda event: event.at))):
            event = own[index]
            if is_excluded(source, event.at, offset):
                continue
            if event.macro:
                yield event
            if not is_conditional(source, event.at, offset):
                # After an `#undef`, only an include can have defined it again.
                if event.macro or not any(
                    event.at < i.span.start < offset for i in source.includes
                ):
                    return
                break
        others = self.files.around.holding(name).without(source.path)
        yield from others.gather(_definitions_in, name)

    def expand(self, code: str, source: Source, offset: int) -> str:
        """A macro that is in doubt stays as its name."""
        if code.isdigit() or (code.isidentifier() and not self.files.macros(code)):
            return code

        def macro_named(name: str) -> Macro | None:
            if not self.files.macros(name):
                return None
            if source.directive_at(offset) or not events_in(source, name):
                return self.macro(name)
            return self._sole(name, self.definitions(name, source, offset))

        return expand(code, macro_named)

    def each_expansion(self, name: str, arguments: str) -> list[str | None]:
        """A call by each definition, as when several headers have a `MAX` of their own.

        One that is not in brackets gives `None`, since its value depends on what is around it.
        """
        macros = self.files.macros(name)
        if len(macros) > MOST_NAMESAKES or self._is_set_by_build(name):
            return [None]
        forms = (expand(f"{name}({arguments})", {name: macro}.get) for macro in macros)
        return [
            form if form[:1] == "(" and Brackets(form).closing(0) == len(form) - 1 else None
            for form in forms
        ]

    def macro(self, name: str) -> Macro | None:
        if name not in self._settled:
            self._settled[name] = None  # ends conditions that test what they define
            self._settled[name] = self._sole(name, self._all_definitions(name))
        return self._settled[name]

    def _all_definitions(self, name: str) -> Iterator[MacroEvent]:
        macros = self.files.macros(name)
        if len(macros) == 1:
            yield MacroEvent(self.files.source, 0, macros[0])
        elif macros:
            yield from self.files.gather(_definitions_in, name)

    def _sole(self, name: str, definitions: Iterator[MacroEvent]) -> Macro | None:
        events = list(islice(definitions, 1) if len(self.files.macros(name)) == 1 else definitions)
        if not events or self._is_set_by_build(name):
            return None
        if len(_forms(events)) > 1:
            events = [e for e in events if self.takes(e.source.branches_at(e.at)) is not False]
        return events[0].macro if len(_forms(events)) == 1 else None

    def _is_set_by_build(self, name: str) -> bool:
        """Whether the definition is a default under `#ifndef`, which a build file overrides."""
        files = self.files
        is_tested = files.around.has_any(_tests_macro, name)
        return is_tested and sets_macro(files.project, files.source.path, name)


def _definitions_in(source: Source, name: str) -> list[MacroEvent]:
    return [event for event in events_in(source, name) if event.macro]


def _forms(events: list[MacroEvent]) -> set[object]:
    return {(e.macro.parameters, "".join(e.macro.text.split())) for e in events if e.macro}


def _tests_macro(source: Source, name: str) -> bool:
    return name in _tested_macros(source)


@per_source
def _tested_macros(source: Source) -> frozenset[str]:
    conditions = (branch.condition for chain in source.conditionals for branch in chain)
    return frozenset(words(" ".join(conditions)))
