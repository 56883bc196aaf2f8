"""Conversions to half and bfloat16 that CUDA has, and that are ambiguous in HIP."""

import re
from collections.abc import Iterator

from porter.model import Change, Outcome, Span, insertion, replace
from porter.rules import rule
from porter.syntax.masking import words
from porter.syntax.operands import assigned_names, operand_after
from porter.syntax.source import Source
from porter.unit import Unit

_BOTH_TYPES = r"<(?=[^<>;]{0,200}\b(?:__)?half\b)[^<>;]{0,200}\b(?:__)?nv_bfloat16\b"
_HALVES, _BFLOATS = ("half", "__half"), ("__nv_bfloat16", "nv_bfloat16")
_FROM_LONG = {
    **dict.fromkeys(("long", "long long"), "ll2bfloat16_rn"),
    **dict.fromkeys(("unsigned long", "unsigned long long"), "ull2bfloat16_rn"),
}


@rule("__nv_bfloat16", "nv_bfloat16")
def small_float_casts(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if "static_cast" not in source.names or not re.search(_BOTH_TYPES, source.code):
        return
    for at in source.occurrences("static_cast"):
        target, function = source.template_arguments(at), source.function_at(at.start)
        if len(target) != 1 or not function or not unit.is_free(at.start):
            continue
        parameters = unit.semantic.signature(function).template_parameters
        types = [parameter.name for parameter in parameters if parameter.is_type]
        if len(types) > 1 and source.code_of(target[0]) in types:
            reason = "HIP has no cast between half and bfloat16; this one goes through float."
            yield replace(at, "porter::convert", reason, ["casts:convert"])


@rule()
def small_float_conversions(unit: Unit) -> Iterator[Outcome]:
    """Where both types are known."""
    source, semantic = unit.source, unit.semantic
    if not unit.files.visible.holding(*_BFLOATS):
        return
    for name in sorted(semantic.carriers_of(*_HALVES, *_BFLOATS).types & source.names):
        for at in source.occurrences(name):
            if value := _cast_value(source, at):
                types = semantic.types_named(at)
                if all(each.is_one_of(_BFLOATS) for each in types):
                    yield from _to_bfloat16(unit, value)
                elif all(each.is_one_of(_HALVES) for each in types):
                    yield from _through_float(unit, value, _BFLOATS)
    carriers = {name for names in semantic.carriers_of(*_BFLOATS) for name in names}
    for start in assigned_names(source) if carriers & source.names else ():
        if carriers.isdisjoint(words(source.code[source.statement_at(start).start : start])):
            continue
        value = operand_after(source, start)
        is_whole = value and source.precedes(value.end, ";")
        if (
            value
            and is_whole
            and all(each.is_one_of(_BFLOATS) for each in semantic.destination_of(start))
        ):
            yield from _to_bfloat16(unit, value)


def _cast_value(source: Source, at: Span) -> Span | None:
    """The `x` of `(T)x`, `(T)(x)`, `T(x)` or `static_cast<T>(x)`."""
    after = source.skip_space(at.end) + 1
    if source.follows(at.start, "(") and source.precedes(at.end, ")"):
        return operand_after(source, after) or source.parenthesised(after)
    is_named = source.follows(at.start, "static_cast<") and source.precedes(at.end, ">")
    return source.parenthesised(after if is_named else at.end)


def _to_bfloat16(unit: Unit, value: Span) -> Iterator[Change]:
    yield from _through_float(unit, value, _HALVES)
    given = unit.semantic.type_of(value)
    if given and given.is_one_of(_FROM_LONG):
        function = _FROM_LONG[given.name]
        yield _wrapped(value, f"porter::{function}")._replace(needs=[f"bf16:{function}"])


def _through_float(unit: Unit, value: Span, types: tuple[str, ...]) -> Iterator[Change]:
    """A float holds both exactly."""
    if unit.semantic.has_type(value, *types):
        yield _wrapped(value, "float")


def _wrapped(value: Span, function: str) -> Change:
    edits = [insertion(value.start, f"{function}("), insertion(value.end, ")")]
    return Change(value, "This conversion is ambiguous in HIP.", edits)
