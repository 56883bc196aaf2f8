"""Casts in templates that are given both half and bfloat16, which HIP cannot cast between."""

import re
from collections.abc import Iterator

from porter.model import Outcome, replace
from porter.rules import rule
from porter.unit import Unit

_BOTH_TYPES = r"<(?=[^<>;]{0,200}\b(?:__)?half\b)[^<>;]{0,200}\b(?:__)?nv_bfloat16\b"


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
