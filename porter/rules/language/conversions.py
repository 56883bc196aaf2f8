"""Conversions and assignments that CUDA's built-in types allow, and HIP's do not."""

import re
from collections.abc import Iterator
from functools import partial

from porter.model import Change, Outcome, Span, insertion, replace
from porter.rules import rule
from porter.semantic.detection import DEVICE_WORDS
from porter.syntax.operands import is_whole_value
from porter.unit import Unit

_SMALL_FLOATS = (
    *("half", "half2", "__half", "__half2"),
    *("nv_bfloat16", "nv_bfloat162", "__nv_bfloat16", "__nv_bfloat162"),
)
_GIVEN_LIST = re.compile(r"(?<![=!<>+*/%&|^-])=\s*\{")
_HELPERS = {"dim3": ("uint3", "to_uint3"), "uint3": ("dim3", "to_dim3")}


@rule()
def braces_assigned_to_halves(unit: Unit) -> Iterator[Outcome]:
    source, semantic = unit.source, unit.semantic
    if not unit.files.visible.holding(*_SMALL_FLOATS):
        return

    def takes_list(operand: Span) -> object:
        return _GIVEN_LIST.match(source.code, source.skip_space(operand.end))

    for target in semantic.expressions_of(_SMALL_FLOATS, takes_list):
        if (kind := semantic.type_of(target)) and unit.is_free(target.start):
            row = unit.tables.name(kind.name)
            name, at = (row.hip if row else kind.name), source.code.index("{", target.end)
            reason = "HIP has several assignments that a bare list could be for."
            yield Change(target, reason, [insertion(at, name)]).for_both(name == kind.name)


@rule()
def between_dim3_and_uint3(unit: Unit) -> Iterator[Outcome]:
    source, semantic = unit.source, unit.semantic
    if not unit.files.visible.holding("uint3", "make_uint3"):
        return

    def goes_to(name: str, value: Span) -> bool:
        return all(each.is_one_of([name]) for each in semantic.destination_of(value.start))

    reason = "HIP does not convert between dim3 and uint3."
    made = [call for call in unit.calls(["make_uint3"]) if is_whole_value(source, call.span)]
    for call in made:
        if goes_to("dim3", call.span):
            yield replace(call.name, "dim3", reason).for_both()
    for kind, (other, helper) in _HELPERS.items():
        for value in semantic.expressions_of([kind], partial(is_whole_value, source)):
            is_built_in = source.code_of(value) in DEVICE_WORDS
            if not is_built_in and goes_to(other, value) and all(c.span != value for c in made):
                edits = [insertion(value.start, f"porter::{helper}("), insertion(value.end, ")")]
                yield Change(value, reason, edits, [f"language:{helper}"])
