"""`extern __shared__` variables that are no arrays of unknown length, which clang refuses."""

from collections.abc import Iterator

from porter.model import Change, Edit, Outcome, Span, insertion
from porter.rules import rule
from porter.semantic.bindings import Binding
from porter.unit import Unit

_REASON = "clang takes dynamic shared memory only as an array of unknown length."


@rule("__shared__")
def dynamic_shared(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for at in source.occurrences("__shared__") if "extern" in source.names else ():
        statement = source.statement_at(at.start)
        if "extern" not in source.code_of(statement):
            continue
        for variable in unit.semantic.declared_in(statement):
            declaration = variable.declaration
            if not {"extern", "__shared__"} <= declaration.specifiers:
                continue
            if not declaration.dimensions:
                yield from _as_first_element(unit, variable)
            elif declaration.dimensions[0].strip():
                opening = source.skip_space(variable.at.end)
                length = Span(opening + 1, source.brackets.closing(opening) or opening + 1)
                yield Change(variable.at, _REASON, [Edit(length, "")])


def _as_first_element(unit: Unit, variable: Binding) -> Iterator[Change]:
    source, at = unit.source, variable.at
    if not source.precedes(at.end, ";", ","):
        return
    yield Change(at, _REASON, [insertion(at.end, "[]")])
    reach = variable.reach or Span(at.end, len(source.code))
    for use in source.occurrences_in(variable.declaration.name, reach):
        if use != at and any(each.stands_at(source, at) for each in unit.semantic.resolve(use)):
            yield Change(use, _REASON, [insertion(use.end, "[0]")])
