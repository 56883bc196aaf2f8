"""The one evaluator of `#if`. Its users differ only in what they assume is defined."""

import re
from collections.abc import Iterable

from porter.syntax.directives import Branch, Conditional, Macro
from porter.syntax.expansion import expand
from porter.syntax.expressions import MaybeInt, evaluate

DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_ANSWERS = {True: "1", False: "0", None: "__porter_unknown"}
_MOST_DEPTH = 20
# `possible` remembers only longer chains: a short one is as quick to go through again.
_SHORT_CHAIN = 3


class Assumptions:
    """Knows no macro, and so decides only such tests as `#if 0`. A subclass says what it knows."""

    def __init__(self) -> None:
        self._values: dict[str, MaybeInt] = {}
        # Each with its chain, which keeps the chain's id from being used again.
        self._possible: dict[int, tuple[Conditional, list[Branch | None]]] = {}
        self._depth = 0

    def is_defined(self, name: str) -> bool | None:
        return None

    def macro(self, name: str) -> Macro | None:
        """The definition to expand `name` by."""
        return None

    def number(self, name: str) -> MaybeInt:
        """The value of a name that is left after expansion."""
        return 0 if self.is_defined(name) is False else None

    def value(self, condition: str) -> MaybeInt:
        if condition not in self._values:
            self._values[condition] = None  # ends macros that rest on each other
            if self._depth < _MOST_DEPTH:
                self._depth += 1
                code = expand(self._answered(condition), self._answered_macro)
                self._values[condition] = evaluate(code, self._term)
                self._depth -= 1
        return self._values[condition]

    def possible(self, chain: Conditional) -> list[Branch | None]:
        """The branches that may be taken, and `None` if it may be that none is."""
        if id(chain) in self._possible:
            return self._possible[id(chain)][1]
        found: list[Branch | None] = []
        for branch in chain:
            value = self.value(branch.condition)
            if value != 0:
                found.append(branch)
            if value:
                break
        else:
            found.append(None)
        if len(chain) > _SHORT_CHAIN:
            self._possible[id(chain)] = chain, found
        return found

    def takes(self, branches: Iterable[tuple[Conditional, Branch]]) -> bool | None:
        """Whether all of the branches are taken; `None` if that is open."""
        verdict: bool | None = True
        for chain, branch in branches:
            possible = self.possible(chain)
            if branch not in possible:
                return False
            if len(possible) > 1:
                verdict = None
        return verdict

    def _answered(self, code: str) -> str:
        return DEFINED.sub(lambda match: _ANSWERS[self.is_defined(match[1] or match[2])], code)

    def _answered_macro(self, name: str) -> Macro | None:
        macro = self.macro(name)
        return macro._replace(text=self._answered(macro.text)) if macro else None

    def _term(self, term: str) -> MaybeInt:
        return self.number(term) if term.isidentifier() and term != _ANSWERS[None] else None
