"""Casts in templates that are given both half and bfloat16, which HIP cannot cast between."""

import re
from collections.abc import Iterator

from porter.model import Outcome, replace
from porter.rules import rule
from porter.unit import Unit

_BOTH_TYPES = r"<(?=[^<>;]{0,200}\b(?:__)?half\b)[^<>;]{0,200}\b(?:__)?nv_bfloat16\b"
_TO_ONE_NAME = re.compile(r"\s*<\s*(\w+)\s*>\s*\(")


@rule("__nv_bfloat16", "nv_bfloat16")
def small_float_casts(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if "static_cast" not in source.names or not re.search(_BOTH_TYPES, source.code):
        return
    for at in source.occurrences("static_cast"):
        target, function = _TO_ONE_NAME.match(source.code, at.end), source.function_at(at.start)
        if not target or not function or not unit.is_free(at.start):
            continue
        head = source.code[function.span.start : function.name_span.start]
        parameters = re.findall(r"\b(?:typename|class)\s+(\w+)", head)
        if len(parameters) > 1 and target[1] in parameters:
            reason = "HIP has no cast between half and bfloat16; this one goes through float."
            yield replace(at, "porter::convert", reason, ["casts:convert"])
