"""The variables of a group of Makefiles or shell scripts.

Conditionals are not decided: a variable stands for all its values at once.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from porter.buildfiles.graphs import Derived
from porter.buildfiles.script import Statement
from porter.buildfiles.variables import Test, Variables, Words
from porter.buildfiles.words import references, sole_reference

T = TypeVar("T")
Key = TypeVarTuple("Key")

# `$(SOURCES:.cu=.o)` and its kin do not pass their variable's words on.
_RENAMES = re.compile(r"\$[({](?:[\w.-]+:[^-=]|(?:pat)?subst \S*\.c|basename |shell (?!echo))")


class ScriptVariables:
    """`common` are those of the files that other groups include too, so they are read once.

    What holds for the whole group is asked through `summaries` and `value_summaries`, which give
    one answer for `statements` and one for `common`, and keep both.
    """

    def __init__(self, statements: list[Statement], common: "ScriptVariables | None") -> None:
        self.statements, self.common = statements, common
        self._values: dict[str, list[Statement]] = {}
        for statement in statements:
            if statement.is_value:
                self._values.setdefault(statement.name, []).append(statement)
            elif statement.kind == "setting":
                self._values.setdefault(statement.name, [])
        own = {name: words_of(_texts(values)) for name, values in self._values.items()}
        self.graph: Variables = Variables(own, common.graph if common else None)
        self._summaries: dict[Hashable, Any] = {}
        self._always: dict[Test, Derived[str, bool]] = {}
        self._reached: dict[Hashable, set[str]] = {}

    def is_set(self, name: str) -> bool:
        return bool(self._values.get(name) or (self.common and self.common.is_set(name)))

    def values_if_all_in(self, name: str, path: str) -> list[Statement]:
        """A variable's values, if no other file gives it any."""
        is_own = set().union(*self.value_summaries(name, _paths)) == {path}
        return self._values[name] if is_own else []

    def summaries(self, summarise: Callable[[list[Statement], *Key], T], *key: *Key) -> list[T]:
        kept_as = (None, summarise, *key)
        if kept_as not in self._summaries:
            self._summaries[kept_as] = summarise(self.statements, *key)
        common = self.common.summaries(summarise, *key) if self.common else []
        return [self._summaries[kept_as], *common]

    def value_summaries(
        self, name: str, summarise: Callable[[list[Statement], *Key], T], *key: *Key
    ) -> list[T]:
        kept_as = (name, summarise, *key)
        if kept_as not in self._summaries:
            self._summaries[kept_as] = summarise(self._values.get(name, []), *key)
        common = self.common.value_summaries(name, summarise, *key) if self.common else []
        return [self._summaries[kept_as], *common]

    def reached_from(self, find: Callable[[list[Statement]], Iterable[str]]) -> set[str]:
        """The variables that `find` names in the statements, and those that they lead to."""
        if find not in self._reached:
            names = list(find(self.statements))
            if self.common:
                names += filter(self.common.reached_from(find).__contains__, self._values)
            self._reached[find] = self.graph.reached(names)
        return self._reached[find]

    @cached_property
    def outside_conditionals(self) -> Variables:
        """The variables with only the words that are assigned outside conditionals, as written."""
        own = {
            name: Words(
                _texts(v for v in values if not v.branch), words_of(_texts(values)).references
            )
            for name, values in self._values.items()
        }
        return Variables(own, self.common.outside_conditionals if self.common else None)

    def always_has(self, texts: Sequence[str], test: Test) -> bool:
        """Whether some words pass the test whichever way the conditionals go."""
        return bool(test(texts)) or any(map(self._always_passes(test), _whole_references(texts)))

    def _always_passes(self, test: Test) -> Derived[str, bool]:
        def forms(name: str) -> list[_Form]:
            return [form for found in self.value_summaries(name, _forms, test) for form in found]

        def needs(name: str) -> list[str]:
            if self.graph.is_inherited(name):
                return []
            return [other for form in forms(name) for other in form.references]

        def derive(name: str) -> bool:
            if self.common and self.graph.is_inherited(name):
                return self.common._always_passes(test)(name)
            values = forms(name)
            having = {form for form in values if form.passes or any(map(always, form.references))}
            if any(form.extends and not form.is_conditional for form in having):
                return True
            fresh = [form for form in values if not form.extends]
            return having.issuperset(fresh) and (
                len(fresh) > 1 or any(not f.is_conditional for f in fresh)
            )

        if test not in self._always:
            always = self._always[test] = Derived(derive, needs, False)
            if len(self.summaries(_paths)[0]) > 1:
                # So that a circle is entered at the same place, whichever file asks first.
                for name in self._values:
                    always(name)
        return self._always[test]


class _Form(NamedTuple):
    """As much of an assignment as `always_has` needs."""

    is_conditional: bool
    extends: bool
    passes: bool
    references: tuple[str, ...]


def _forms(values: list[Statement], test: Test) -> list[_Form]:
    """Each form once, or twice if several values have it."""
    found: dict[_Form, list[_Form]] = {}
    for value in values:
        texts = value.texts
        form = _Form(bool(value.branch), value.extends, bool(test(texts)), _whole_references(texts))
        found.setdefault(form, []).append(form)
    return [form for alike in found.values() for form in alike[:2]]


def _whole_references(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for text in texts if "$" in text and (name := sole_reference(text)))


def _paths(statements: list[Statement]) -> set[str]:
    return {statement.path for statement in statements}


def _texts(statements: Iterable[Statement]) -> list[str]:
    return [word.text for statement in statements for word in statement.words]


def words_of(texts: Iterable[str]) -> Words:
    """The words that a part of a command passes on, with those inside Make's functions."""
    passed: list[str] = []
    names: list[str] = []
    for text in texts:
        if "$" not in text:
            passed.append(text)
        elif _RENAMES.match(text):
            passed += ["*.o"] if ".o" in text else []
        else:
            is_call = text.startswith(("$(", "${")) and " " in text
            passed += re.split(r"[\s,()]+", text) if is_call else [text]
            names += references(text)
    return Words(passed, names)
