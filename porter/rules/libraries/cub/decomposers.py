"""What splits a struct into the keys of a radix sort. hipCUB takes only a tuple of its own."""

from collections.abc import Iterator

from porter.model import Change, Edit, Outcome, Span, replace
from porter.rules import Stage, rule
from porter.syntax.source import Source
from porter.unit import Unit

_SORTS = ("DeviceRadixSort", "BlockRadixSort")
_NAMES = {"tuple": "hipcub::tuple", "tie": "rocprim::tie"}
_NAMESPACE = "cuda::std::"
_NEEDS = ("<hipcub/tuple.hpp>",)
_REASON = "hipCUB's sorts take its own tuple from a decomposer."


@rule(*_NAMES, stage=Stage.CONTEXT)
def decomposers(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if "operator" not in source.names or not unit.files.around.holding(*_SORTS):
        return
    for function in source.outline.functions:
        parameters = unit.semantic.parameter_types(function) if "(" in function.name else ()
        if len(parameters) != 1 or not parameters[0].is_reference:
            continue
        found = [(name, at) for name in _NAMES for at in source.occurrences_in(name, function.span)]
        uses = [(name, at) for name, at in found if _is_of_references(source, at)]
        for keyword in source.occurrences_in("return", function.span) if uses else ():
            if source.precedes(keyword.end, "{"):  # its constructor is explicit
                opening = source.skip_space(keyword.end)
                end = source.brackets.closing(opening) or opening
                edit = Edit(Span(opening, end + 1), ["rocprim::tie(", Span(opening + 1, end), ")"])
                yield Change(keyword, _REASON, [edit], _NEEDS)
        for name, at in uses:
            yield replace(Span(at.start - len(_NAMESPACE), at.end), _NAMES[name], _REASON, _NEEDS)


def _is_of_references(source: Source, name: Span) -> bool:
    members = map(source.code_of, source.template_arguments(name))
    return source.code.endswith(_NAMESPACE, 0, name.start) and all("&" in each for each in members)
