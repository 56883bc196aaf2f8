"""Make's variables, with the one value that each has at a point of a run."""

from collections.abc import Iterator
from typing import NamedTuple

from porter.buildfiles.make_syntax import Mark, split_at_references
from porter.buildfiles.words import LONGEST_VALUE


class _Expansion(NamedTuple):
    """`pieces` has the result so far, and then the name so far of each reference that is open."""

    variable: str
    rest: Iterator[str | Mark]
    pieces: list[list[str]]


class MakeValues:
    """Functions such as `$(shell ...)`, and variables that are unknown or circular, are empty."""

    def __init__(self) -> None:
        self._values: dict[str, list[str]] = {"CURDIR": ["."], "PWD": ["."]}
        self._values |= {"CC": ["cc"], "CXX": ["g++"]}
        self._simple: set[str] = set()  # those that were expanded when they were set
        self._expanded: dict[str, str] = {}

    @property
    def names(self) -> list[str]:
        return list(self._values)

    def has_value(self, name: str) -> bool:
        return any(self._values.get(name, ()))

    def assign(self, operator: str, name: str, value: str) -> None:
        name, value = self.expand(name), value.strip()
        if operator == "?=" and name in self._values:
            return
        if operator == "+=":
            added = self.expand(value) if name in self._simple else value
            self._values.setdefault(name, []).append(added)
        elif operator in ("=", "?="):
            self._values[name] = [value]
            self._simple.discard(name)
        else:
            self._values[name] = ["" if operator == "!=" else self.expand(value)]
            self._simple.add(name)
        self._expanded.clear()

    def expand(self, text: str) -> str:
        """`$(SOURCES:.cu=.o)` stands for the sources, so that its rule is found by their names."""
        stack = [_Expansion("", split_at_references(text), [[]])]
        while True:
            variable, rest, pieces = stack[-1]
            part = next(rest, None)
            if isinstance(part, str):
                pieces[-1].append(part)
            elif part is Mark.OPEN:
                pieces.append([])
            elif part is Mark.CLOSE:
                name = "".join(pieces.pop()).partition(":")[0]
                if name in self._expanded or name not in self._values:
                    pieces[-1].append(self._expanded.get(name, ""))
                else:
                    stack.append(self._begin(name))
            else:
                fits = sum(map(len, pieces[0])) <= LONGEST_VALUE
                value = "".join(pieces[0]) if fits else ""
                stack.pop()
                if not stack:
                    return value
                self._expanded[variable] = value
                stack[-1].pieces[-1].append(value)

    def _begin(self, name: str) -> _Expansion:
        self._expanded[name] = ""
        text = " ".join(filter(None, self._values[name]))
        parts = iter([text]) if name in self._simple else split_at_references(text)
        return _Expansion(name, parts, [[]])
