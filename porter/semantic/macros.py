"""The macros whose definitions are beyond doubt, and the `#if` branches that they decide."""

import re

from porter.buildfiles.mentions import build_mentions
from porter.caches import per_source
from porter.project.visible import VisibleFiles
from porter.semantic.names import MOST_NAMESAKES
from porter.syntax.brackets import Brackets
from porter.syntax.directives import Macro
from porter.syntax.expansion import expand
from porter.syntax.expressions import evaluate
from porter.syntax.masking import words
from porter.syntax.source import Source

_MOST_DEPTH = 8


class SettledMacros:
    def __init__(self, files: VisibleFiles) -> None:
        self.files = files
        self._definitions: dict[str, Macro | None] = {}
        self._expansions: dict[str, str] = {}
        self._depth = 0

    def expand(self, code: str) -> str:
        """A macro that is in doubt stays as its name."""
        if code not in self._expansions:
            self._expansions[code] = expand(code, self._definition)
        return self._expansions[code]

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

    def is_compiled(self, source: Source, offset: int, given: int = -1) -> bool | None:
        """Whether the code at `offset` is kept if that at `given` is; `None` if that is open."""
        verdict: bool | None = True
        for conditional, branch in source.branches_at(offset):
            if branch.body.start <= given < branch.body.end:
                continue
            for other in conditional[: conditional.index(branch) + 1]:
                taken = self._is_true(other.condition)
                if taken is None:
                    verdict = None
                elif taken != (other is branch):
                    return False
        return verdict

    def _is_true(self, condition: str) -> bool | None:
        """A build may define any macro, so `defined` is unknown."""
        if "defined" in condition or self._depth >= _MOST_DEPTH:
            return None
        self._depth += 1
        try:
            value = evaluate(expand(condition, self._definition))
        finally:
            self._depth -= 1
        return None if value is None else bool(value)

    def _definition(self, name: str) -> Macro | None:
        if name not in self._definitions:
            self._definitions[name] = None  # ends conditions that test what they define
            self._definitions[name] = self._settle(name)
        return self._definitions[name]

    def _settle(self, name: str) -> Macro | None:
        macros = self.files.macros(name)
        if not 0 < len(macros) <= MOST_NAMESAKES or self._is_set_by_build(name):
            return None
        if len(macros) > 1:
            macros = [
                macro
                for source in self.files.gather(name, lambda s: [s] * (name in s.macros))
                for macro in source.macros[name]
                if self.is_compiled(source, macro.name_at) is not False
            ]
        forms = {(macro.parameters, "".join(macro.text.split())) for macro in macros}
        return macros[0] if len(forms) == 1 else None

    def _is_set_by_build(self, name: str) -> bool:
        """Whether the definition is a default under `#ifndef`, which a build file overrides."""
        files = self.files
        if not files.gather(name, lambda source: [name] * (name in _tested_macros(source))):
            return False
        setting = rf"(?:-D[ \t]*|(?i:compile_definitions)\s*\([^()]*\b){re.escape(name)}\b"
        return build_mentions(files.project, files.source.path, setting)


@per_source
def _tested_macros(source: Source) -> frozenset[str]:
    conditions = (branch.condition for chain in source.conditionals for branch in chain)
    return frozenset(words(" ".join(conditions)))
