"""Whether making an object with no arguments runs any code."""

from collections.abc import Callable

from porter.semantic.declarations import Record, base_classes
from porter.semantic.members import data_members, members_named
from porter.semantic.signatures import parameters_of
from porter.semantic.type_lookup import TypeLookup
from porter.semantic.types import Type, Types
from porter.syntax.outline import Function
from porter.syntax.source import Source


def runs_constructor(
    lookup: TypeLookup, types: Types, is_known_to: Callable[[Type], object]
) -> bool:
    pending, seen = list(types), set(types)
    for each in pending:
        record, place = each.record, each.place
        if each.pointers:
            continue
        if not record or not place:
            if is_known_to(each):
                return True
            continue
        members = [m for m in data_members(place.source, record) if m and record.keyword != "enum"]
        if any(member.initialiser.startswith(("=", "{")) for member in members):
            return True
        if _has_working_constructor(place.source, record, each.name):
            return True
        parts = [lookup.of_declaration(m, place.moved(place.source, m.at.start)) for m in members]
        parts += [lookup.named(base, place) for base in base_classes(record)]
        fresh = [part for possible in parts for part in possible if part not in seen]
        seen.update(fresh)
        pending += fresh
    return False


def _has_working_constructor(source: Source, record: Record, name: str) -> bool:
    constructors = (member.function for member in members_named(source, record, name))
    return any(function and _works(source, function) for function in constructors)


def _works(source: Source, constructor: Function) -> bool:
    """Whether it is a default constructor that is not empty."""
    parameters = parameters_of(source, constructor.parameters)
    if source.follows(constructor.name_span.start, "~"):
        return False
    if not all("=" in source.code_of(p.at) or p.initialiser for p in parameters):
        return False
    rest = "".join(source.code[constructor.parameters.end : constructor.span.end].split())
    return bool(parameters) or rest not in ("){}", ")=default;")
