"""Where an expression stands, and the template arguments that hold there."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from porter.semantic.bindings import Binding
from porter.semantic.declarations import Declaration
from porter.syntax.source import Source

T = TypeVar("T")

Argument = tuple[str, "Place"]


class Place(NamedTuple):
    """`arguments` are keyed by the file and offset of the parameter that each stands for."""

    source: Source
    offset: int
    arguments: Mapping[tuple[str, int], Argument] = MappingProxyType({})

    def moved(self, source: Source, offset: int) -> "Place":
        return Place(source, offset, self.arguments)

    def argument(self, parameter: Binding) -> Argument | None:
        return self.arguments.get((parameter.source.path, parameter.declaration.at.start))


def bind(place: Place, parameters: Sequence[Declaration], given: Sequence[Argument]) -> Place:
    """`place`, in the file that declares the parameters, with their arguments or defaults."""
    arguments = dict(place.arguments)
    for position, parameter in enumerate(parameters):
        key = (place.source.path, parameter.at.start)
        if position < len(given):
            arguments[key] = given[position]
        elif parameter.initialiser:
            arguments[key] = (parameter.initialiser[1:], place._replace(arguments=dict(arguments)))
        else:
            arguments.pop(key, None)
    return place._replace(arguments=arguments)


def agreed(results: Iterable[T | None]) -> T | None:
    """The one result that every possibility gives."""
    distinct = set(results)
    return distinct.pop() if len(distinct) == 1 else None
