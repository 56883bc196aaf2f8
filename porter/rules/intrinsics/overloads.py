"""Overloads that CUDA has and HIP lacks, included only where a call may need them."""

import re
from collections.abc import Iterator

from porter.model import Change, Outcome, Span
from porter.rules import Stage, rule
from porter.syntax.lexed import Call
from porter.syntax.masking import words
from porter.tables.device import OVERLOADS, Overload
from porter.unit import Unit

_SCALAR = r"(?:(?:unsigned|signed|long|short|int|char|float|double)\b\s*)+|u?int\d+_t|size_t|uint"
_CAST = re.compile(r"[\s(]*(?:\w+_cast\s*<([^<>]*)>|\(([\w\s:]+\*+)\s*\))")
_PLACE = re.compile(r"[\s(&*]*([A-Za-z_]\w*)\s*(?:\[[^\]]*\]\s*)*(?:$|[-+&|^)](?!>))")
_COMPONENT = re.compile(r"&.*(?:\.|->)\s*[xyzw]\s*\)?", re.DOTALL)
_QUALIFIERS = r"(?:[\s*&]|\b(?:const|volatile|__restrict__|__restrict)\b)*+"
_STORAGE = frozenset("const volatile static extern __shared__ std".split())
_LONGEST_SEARCH = 20_000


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
    sources = (*unit.files.visible, *unit.files.context)
    names = {name.rpartition("+")[2] for name in row.types}
    if names and all(names.isdisjoint(source.names) for source in sources):
        return False
    included = (include.header for source in sources for include in source.includes)
    is_named = any(name[0] == "_" and name in s.names for name in row.types for s in sources)
    return not row.headers or is_named or not row.headers.isdisjoint(included)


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
            and unit.space(function) == "host"
            and "__device__" not in source.code_of(function.span)
        ):
            return False
    if not row.types:
        return not unit.ownership.declarations(source.code_of(call.name))
    written = _type_of(unit, call.arguments[0])
    if written is None:
        return "?" in row.types
    return _spelling(written) in row.types


def _spelling(names: list[str]) -> str:
    """A type as the table writes it: `unsigned long long int` is `unsigned+long+long`."""
    return "+".join(name for name in names if name not in ("int", "signed")) or "int"


def _type_of(unit: Unit, argument: Span) -> list[str] | None:
    """The words of the argument's type, if a cast or a nearby declaration shows a known one."""
    source = unit.source
    code = source.code_of(argument).strip()
    if cast := _CAST.match(code):
        return _known(unit, cast[1] or cast[2])
    if _COMPONENT.fullmatch(code):
        return ["float"]
    place, function = _PLACE.match(code), source.function_at(argument.start)
    if not place or not function:
        return None
    before = source.code[
        max(function.span.start, argument.start - _LONGEST_SEARCH) : argument.start
    ]
    declared = rf"[(,;{{}}]([\w\s:]{{1,80}}?){_QUALIFIERS}\b{place[1]}\s*[\[=;,)]"
    types = [text for text in re.findall(declared, before) if text.strip()]
    return _known(unit, types[-1]) if types else None


def _known(unit: Unit, text: str) -> list[str] | None:
    names = [word for word in words(unit.files.expand(text)) if word not in _STORAGE]
    is_listed = any(not row.types.isdisjoint(names) for row in OVERLOADS)
    return names if is_listed or re.fullmatch(_SCALAR, " ".join(names)) else None
