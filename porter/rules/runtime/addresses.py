"""The address or the type of a function that only HIP overloads."""

from collections.abc import Iterator

from porter.analysis.host_compilers import host_units
from porter.model import Change, Edit, Outcome, Span, insertion
from porter.rules import rule
from porter.tables.api import OVERLOADED
from porter.unit import Unit

_PARAMETERS = {name: row.parameters for row in OVERLOADED for name in row.cuda}
_REASON = "HIP overloads this function, so its type must be named."


@rule(*_PARAMETERS)
def addresses(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for name in () if host_units(unit, "c") else sorted(source.names & _PARAMETERS.keys()):
        cast = f"static_cast<hipError_t (*)({_PARAMETERS[name]})>("
        for at in unit.uses(name):
            if not source.precedes(at.end, ")", ";", ","):
                continue
            start = source.skip_space_back(at.start) - 1
            if source.follows(at.start, "decltype("):
                edits = [insertion(start + 1 - len("decltype("), "std::remove_pointer_t<")]
                edits += [insertion(at.start, cast), insertion(at.end, ")")]
                edits.append(insertion(source.skip_space(at.end) + 1, ">"))
                yield Change(at, _REASON, edits, ["<type_traits>"])
            elif source.follows(at.start, "&"):
                edits = [Edit(Span(start, start + 1), cast), insertion(at.end, ")")]
                yield Change(at, _REASON, edits)
            elif source.follows(at.start, "="):
                yield Change(at, _REASON, [insertion(at.start, cast), insertion(at.end, ")")])
