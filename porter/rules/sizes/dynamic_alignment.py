"""Dynamic shared memory, which nvcc aligns to 16 bytes and clang only as its declared type."""

from collections.abc import Iterator

from porter.analysis.sizes.launches import Sizes
from porter.analysis.sizes.shared_memory import KEYWORD
from porter.model import Change, Outcome, Span, insertion
from porter.rules import rule
from porter.semantic.bindings import Binding, bindings_among
from porter.semantic.layouts import alignment_of
from porter.semantic.places import Place
from porter.syntax.operands import operand_around
from porter.syntax.source import Source
from porter.unit import Unit

_ALIGNMENT = 16
_ATTRIBUTE = f"__align__({_ALIGNMENT})"


@rule(KEYWORD, for_shared_headers=True)
def dynamic_alignment(unit: Unit) -> Iterator[Outcome]:
    """It follows the static variables. All arrays of one name are one, aligned as the first."""
    source, files = unit.source, unit.files.around
    keywords = [at for at in source.occurrences(KEYWORD) if _is_dynamic(source, at)]
    if not keywords or not files.holding(KEYWORD).where(_has_static):
        return
    verdicts: dict[str, bool] = {}
    for at in keywords:
        array = next(iter(bindings_among(source, source.statement_at(at.start))), None)
        if not unit.is_free(at.start) or (array and _is_aligned(unit, array)):
            continue
        name = array.declaration.name if array and not source.macro_at(at.start) else ""
        if name not in verdicts:
            namesakes = files.holding(name).gather(_dynamic_arrays, name) if name else []
            verdicts[name] = not name or any(_may_be_misread(unit, each) for each in namesakes)
        if verdicts[name] and _ATTRIBUTE not in source.code_of(source.statement_at(at.start)):
            reason = "nvcc aligns dynamic shared memory to 16 bytes, whatever its type."
            yield Change(at, reason, [insertion(at.end, f" {_ATTRIBUTE}")])


def _is_dynamic(source: Source, keyword: Span) -> bool:
    statement = "".join(source.code_of(source.statement_at(keyword.start)).split())
    return "extern" in statement and "[]" in statement


def _has_static(source: Source) -> bool:
    return not all(_is_dynamic(source, at) for at in source.occurrences(KEYWORD))


def _dynamic_arrays(source: Source, name: str) -> list[Binding]:
    keywords = (at for at in source.occurrences(KEYWORD) if _is_dynamic(source, at))
    found = (b for at in keywords for b in bindings_among(source, source.statement_at(at.start)))
    return [each for each in found if each.declaration.name == name]


def _is_aligned(unit: Unit, array: Binding) -> bool:
    place = Place(array.source, array.at.start)
    return (alignment_of(unit.semantic.sizes, array.declaration, place) or 0) >= _ALIGNMENT


def _may_be_misread(unit: Unit, array: Binding) -> bool:
    """Whether it may follow other variables, and be used as more than its own elements."""
    source = array.source
    function = source.function_at(array.at.start)
    if function and unit.semantic.space(function, source) == "kernel":
        static = Sizes(unit).shared.of(function, Place(source, function.name_span.start))
        if static.static_bytes == 0:
            return False
    return not array.reach or any(
        not source.precedes(at.end, "[") or source.follows(operand_around(source, at).start, "&")
        for at in source.occurrences_in(array.declaration.name, array.reach)
        if at != array.at
    )
