"""Overloads that CUDA has and HIP lacks, included only where a call may need them."""

from collections.abc import Iterator

from porter.model import Change, Outcome
from porter.rules import Stage, rule
from porter.semantic.types import Type
from porter.syntax.lexed import Call
from porter.tables.device import OVERLOADS, Overload
from porter.unit import Unit


@rule(stage=Stage.SURVEY)
def missing_overloads(unit: Unit) -> Iterator[Outcome]:
    for row in OVERLOADS:
        if row.functions.isdisjoint(unit.source.names) or not _sees_types(unit, row):
            continue
        calls = unit.calls(row.functions)
        # The first use and the last decide where the include goes.
        for ordered in (calls, calls[::-1]):
            call = next((call for call in ordered if _may_need(unit, row, call)), None)
            if not call:
                break
            yield Change(call.name, "HIP lacks this overload.", needs=sorted(row.needs))


def _sees_types(unit: Unit, row: Overload) -> bool:
    """A template may be given the type by any file that is compiled with this one."""
    files = unit.files.around
    names = {name.rpartition("+")[2] for name in row.types}
    if names and not files.holding(*names):
        return False
    is_named = files.holding(*(name for name in row.types if name[0] == "_"))
    return not row.headers or bool(is_named or files.including(*row.headers))


def _may_need(unit: Unit, row: Overload, call: Call) -> bool:
    source = unit.source
    if not call.arguments or (source.follows(call.name.start, "::") and not row.types):
        return False
    function = source.function_at(call.name.start)
    if not source.macro_at(call.name.start):
        if not function or function.name_span == call.name:
            return False
        if (
            row.types
            and unit.semantic.space(function) == "host"
            and "__device__" not in source.code_of(function.span)
        ):
            return False
    if not row.types:
        return not unit.semantic.resolve(call.name)
    names = {_name_in_table(each) for each in unit.semantic.types_of(call.arguments[0])}
    return not row.types.isdisjoint(names)


def _name_in_table(argument: Type) -> str:
    """That of the type, or of what it points to: `unsigned+long`, or `?` if that is unknown."""
    name = argument.name.replace(" ", "+")
    is_listed = any(name in row.types for row in OVERLOADS)
    return name if is_listed or argument.base.is_arithmetic else "?"
