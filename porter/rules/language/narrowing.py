"""Braced initialisers that narrow a value: a warning for nvcc, an error for clang."""

import re
from collections.abc import Iterator

from porter.model import Outcome, Span, requirement
from porter.rules import rule
from porter.unit import Unit

_NAME = re.compile(r"[A-Za-z_](?<![\w.].)")
_SMALL = {"char", "unsigned char", "short", "unsigned short", "bool"}
_SMALL_UNSIGNED = {"unsigned char", "unsigned short", "bool"}
_LONG = {"long", "long long"}
_UNSIGNED_LONG = {"unsigned long", "unsigned long long"}
# For each type, the others whose every value it holds.
_HOLDS = {
    "int": _SMALL,
    "unsigned": _SMALL_UNSIGNED,
    **dict.fromkeys(_LONG, _LONG | _SMALL | {"int", "unsigned"}),
    **dict.fromkeys(_UNSIGNED_LONG, _UNSIGNED_LONG | _SMALL_UNSIGNED | {"unsigned"}),
    "double": {"float"},
}


@rule(languages=("cuda", "cpp"))
def narrowing(unit: Unit) -> Iterator[Outcome]:
    files = unit.files
    if not unit.may_reach_nvcc or (files.includers and not files.compiled_by_nvcc):
        return
    for braces in unit.semantic.lists:
        if not unit.is_free(braces.start) or not _has_a_name(unit, braces):
            continue
        for number in unit.semantic.filled_by(braces, lambda each: each.is_arithmetic):
            pairs = ((item, each.name) for item in number.items for each in number.types)
            if any(_may_narrow(unit, item, target) for item, target in pairs):
                yield requirement(Span(braces.start, braces.start + 1), "language:narrowing")
                return


def _has_a_name(unit: Unit, span: Span) -> bool:
    return bool(_NAME.search(unit.source.code, *span))


def _may_narrow(unit: Unit, item: Span, target: str) -> bool:
    semantic, fitting = unit.semantic, {target, *_HOLDS.get(target, ())}
    if not _has_a_name(unit, item) or semantic.has_type(item, *fitting):
        return False
    return semantic.value_of(item) is None
