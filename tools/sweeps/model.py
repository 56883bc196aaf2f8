"""What a sweep tries, and what it finds."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Kind = Literal["value", "type", "build", "run", "size", "alignment", "order"]


class Case(NamedTuple):
    """One line of device code. It reads `in[0]` and on, and sets `out[0]` and perhaps `out[1]`.

    `results` has the types of those two. If the first is empty, it is the type that `put` is given.
    """

    name: str
    operands: tuple[str, ...]
    results: tuple[str, str]
    code: str


class Difference(NamedTuple):
    """`facts` are for the `where` of accepted.tsv, and `warnings` are the codes of porter's."""

    case: str
    kind: Kind
    facts: Mapping[str, object]
    warnings: frozenset[str] = frozenset()

    def __str__(self) -> str:
        facts = ", ".join(f"{name}={value}" for name, value in self.facts.items())
        return f"{self.case}: {self.kind}: {facts}"
