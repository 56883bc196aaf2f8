"""Working out conditions that rest on guard macros, directly or through the project's own."""

import re
from functools import cached_property
from typing import NamedTuple

from porter.analysis.guards.profiles import Profile, guards, value_of
from porter.caches import per_source
from porter.model import Span
from porter.project.visible import VisibleFiles
from porter.semantic.ownership import Ownership
from porter.syntax.directives import Branch, Conditional, Macro
from porter.syntax.expansion import expand
from porter.syntax.expressions import MaybeInt, evaluate, integer
from porter.syntax.intervals import Intervals
from porter.syntax.masking import words
from porter.syntax.platforms import mentions_hip
from porter.syntax.source import Source

# Tells a reader, and a later port, why a branch still holds CUDA.
NOT_TAKEN = "/* porter: not taken on AMD */"

_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_DEFAULT = re.compile(r"!\s*defined[\s(]*(\w+)[\s)]*")
_MOST_DEPTH = 20


class _Event(NamedTuple):
    """A `#define`, or with no `macro` an `#undef`, and the branches around it."""

    macro: Macro | None
    around: list[tuple[Conditional, Branch]]


@per_source
def marked_branches(source: Source) -> list[Span]:
    """The bodies that an earlier port found to be dead."""
    if NOT_TAKEN not in source.text:
        return []
    branches = (branch for chain in source.conditionals for branch in chain)
    return [b.body for b in branches if NOT_TAKEN in source.text_of(b.directive.span)]


@per_source
def _undefs(source: Source) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for name, span, rest in source.directives:
        if name == "undef":
            found.setdefault(source.code_of(rest).strip(), []).append(span.start)
    return found


@per_source
def _events(source: Source, name: str) -> list[_Event]:
    found: list[tuple[int, Macro | None]] = [(m.name_at, m) for m in source.macros.get(name, [])]
    found += [(at, None) for at in _undefs(source).get(name, [])]
    events = []
    for at, macro in sorted(found, key=lambda event: event[0]):
        around = list(source.branches_at(at))
        # A default (`#ifndef X`, `#define X`) counts as the definition.
        around = [(chain, branch) for chain, branch in around if not _is_default(branch, name)]
        if macro or around:
            events.append(_Event(macro, around))
    return events


def _is_default(branch: Branch, name: str) -> bool:
    match = _DEFAULT.fullmatch(branch.condition)
    return bool(match and match[1] == name)


class Conditions:
    """One file's view. The user's own switches stay unknown, so both of their sides stay alive."""

    def __init__(self, files: VisibleFiles) -> None:
        self.files, self.source = files, files.source
        self.ownership = Ownership(files)
        self._roots: dict[str, frozenset[str]] = {}
        self._values: dict[tuple[str, Profile], MaybeInt] = {}
        self._depth = 0

    @cached_property
    def chains(self) -> list[Conditional]:
        """The conditionals that rest on guard macros and were written with no thought of HIP."""
        spans = [*self.source.one_platform, *marked_branches(self.source)]
        settled = Intervals((span, span) for span in spans)
        return [
            chain
            for chain in self.source.conditionals
            if self.is_guarded(chain) and not settled.around(chain[0].directive.span.start)
        ]

    def is_guarded(self, chain: Conditional) -> bool:
        return any(self.roots(branch.condition) for branch in chain) and not mentions_hip(chain)

    def is_guard(self, name: str) -> bool:
        """Whether `name` is a guard macro that the project does not give a value of its own."""
        if name not in guards():
            return False
        # Editors are often told `#define __CUDA_ARCH__` under a test that no compiler passes.
        events = self._definitions(name)
        if guards()[name].defined in ("device", "nvcc"):
            return not any(mentions_hip(chain) for e in events for chain, _ in e.around)
        return not events

    def roots(self, code: str) -> frozenset[str]:
        """The guard macros that the code's value rests on."""
        return frozenset().union(*(self._roots_of(word) for word in words(code)))

    def _roots_of(self, name: str) -> frozenset[str]:
        if name[0].isdigit() or name == "defined":
            return frozenset()
        if name not in self._roots:
            self._roots[name] = frozenset([name] if self.is_guard(name) else [])
            if not self._roots[name] and self._depth < _MOST_DEPTH:
                self._depth += 1
                self._roots[name] = self.roots(" ".join(self._inputs(name)))
                self._depth -= 1
        return self._roots[name]

    def _inputs(self, name: str) -> list[str]:
        events = self._definitions(name)
        chains = (chain for event in events for chain, _ in event.around if not mentions_hip(chain))
        bodies = [event.macro.text for event in events if event.macro]
        return bodies + [branch.condition for chain in chains for branch in chain]

    def _definitions(self, name: str) -> list[_Event]:
        return self.files.gather(name, lambda source: _events(source, name))

    def possible(self, chain: Conditional, profile: Profile) -> list[Branch | None]:
        """The branches that may be taken, and `None` if it may be that none is."""
        found: list[Branch | None] = []
        for branch in chain:
            value = self.value(branch.condition, profile)
            if value != 0:
                found.append(branch)
            if value:
                return found
        return [*found, None]

    def value(self, condition: str, profile: Profile) -> MaybeInt:
        key = (condition, profile)
        if key not in self._values:
            self._values[key] = None  # ends macros that rest on each other
            if self._depth < _MOST_DEPTH:
                self._depth += 1
                self._values[key] = self._evaluate(condition, profile)
                self._depth -= 1
        return self._values[key]

    def _evaluate(self, condition: str, profile: Profile) -> MaybeInt:
        def answered(code: str) -> str:
            return _DEFINED.sub(lambda m: self._is_defined(m[1] or m[2], profile), code)

        def macro_named(name: str) -> Macro | None:
            macro = None if self.is_guard(name) else self._macro(name, profile)
            return macro._replace(text=answered(macro.text)) if macro else None

        def lookup(name: str) -> MaybeInt:
            if self.is_guard(name):
                return value_of(name, profile) or 0
            return 0 if self._is_defined(name, profile) == "0" else None

        return evaluate(expand(answered(condition), macro_named), lookup)

    def _is_defined(self, name: str, profile: Profile) -> str:
        if self.is_guard(name):
            return "0" if value_of(name, profile) is None else "1"
        states = {macro is not None for macro in self._candidates(name, profile)}
        return str(int(states.pop())) if len(states) == 1 and self._roots_of(name) else "unknown"

    def _macro(self, name: str, profile: Profile) -> Macro | None:
        candidates = self._candidates(name, profile)
        forms = {macro and (macro.parameters, macro.text.strip()) for macro in candidates}
        macro = candidates[0] if len(forms) == 1 else None
        is_switch = macro and not self._roots_of(name) and integer(macro.text.strip()) in (0, 1)
        return None if is_switch else macro

    def _candidates(self, name: str, profile: Profile) -> list[Macro | None]:
        """What the macro may be after all of its definitions; `None` stands for undefined."""
        events = self._definitions(name)
        candidates: list[Macro | None] = [None]
        for macro, around in events:
            options = [(branch, self.possible(chain, profile)) for chain, branch in around]
            if all(possible == [branch] for branch, possible in options):
                candidates = [macro]
            elif all(branch in possible for branch, possible in options):
                candidates.append(macro)
        return candidates
