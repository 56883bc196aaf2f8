"""Where host code asks a device for its warp size."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from porter.analysis.warp.builtins import WARP_SIZE, WARP_SIZE_ATTRIBUTES
from porter.caches import per_source
from porter.model import Span
from porter.semantic.ownership import declarations_in
from porter.syntax.lexed import Call
from porter.syntax.source import Source
from porter.unit import Unit

ATTRIBUTE_QUERIES = ("cudaDeviceGetAttribute", "cuDeviceGetAttribute")

_PROPERTIES = r"(?:cudaDeviceProp|hipDeviceProp_t)"
_WRITTEN = re.compile(r"\s*(?:[-+*/%|&^]?=(?!=)|<<=|>>=|\+\+|--|\()")


class Property(NamedTuple):
    """A read of `holder.warpSize`. Not `certain` if the project has such a member too."""

    span: Span
    holder: Span
    certain: bool


def warp_size_properties(unit: Unit) -> Iterator[Property]:
    source = unit.source
    for at in source.occurrences(WARP_SIZE):
        if not source.follows(at.start, ".", "->") or _WRITTEN.match(source.code, at.end):
            continue
        end = source.skip_space_back(at.start) - (2 if source.follows(at.start, "->") else 1)
        holder = Span(_start_of_postfix(source, end), end)
        if holder.start == end or unit.is_frozen(at.start) or _is_address(source, holder.start):
            continue
        is_toolkits = _holds_properties(unit, source.code_of(holder))
        if is_toolkits is not False:
            yield Property(Span(holder.start, at.end), holder, bool(is_toolkits))


def _is_address(source: Source, start: int) -> bool:
    return source.follows(start, "&") and source.follows(
        source.skip_space_back(start) - 1, "(", ",", "="
    )


def _start_of_postfix(source: Source, end: int) -> int:
    """Walks back over names, members, subscripts and calls."""
    start = at = end
    while True:
        at = source.skip_space_back(at)
        if source.code[at - 1 : at] in (")", "]") and (opening := source.brackets.opening(at - 1)):
            start = at = opening
            # `(int)(p).warpSize` and `#define F(p) (p).warpSize`: the first group is no callee.
            if source.code[at] == "(" and (source.follows(at, ")") or _is_macro_start(source, at)):
                return start
            continue
        word = source.word_before(at)
        if not word or word in ("return", "else", "if", "while") or _is_macro_start(source, start):
            return start
        start = at = at - len(word)
        joint = next((j for j in ("::", "->", ".") if source.follows(at, j)), None)
        if not joint:
            return start
        start = at = source.skip_space_back(at) - len(joint)


def _is_macro_start(source: Source, offset: int) -> bool:
    macro = source.macro_at(offset)
    return bool(macro and macro.body.start == offset)


def _holds_properties(unit: Unit, holder: str) -> bool | None:
    members = unit.files.gather(WARP_SIZE, _members)
    if holder.strip() == "this":
        return False
    if not members:
        return True
    names = re.findall(r"\w+", re.sub(r"\[.*?\]|(?<=\w)\s*\(.*\)", "", holder))
    sources = unit.files.mentioning(names[-1]) if names else ()
    types = {kind for source in sources for kind in _words_before(source, names[-1])}
    is_toolkits = any(re.fullmatch(_PROPERTIES, name) for name in types)
    is_own = not types.isdisjoint(members)
    return None if is_toolkits == is_own else is_toolkits


@per_source
def _words_before(source: Source, name: str) -> set[str]:
    """The types that `name` may be declared with."""
    return set(re.findall(rf"\b(\w+)\b(?:[\s*&>]|\bconst\b)+{name}\b", source.code))


@per_source
def _members(source: Source) -> list[str]:
    """The names of the project's classes that have a member `warpSize`."""
    found = []
    declared = {found.at for found in declarations_in(source, WARP_SIZE)}
    for region in source.outline.regions:
        inside = source.occurrences_in(WARP_SIZE, region.body)
        if region.kind in ("struct", "class", "union") and any(
            not source.function_at(at.start) and (at in declared or source.follows(at.start, ","))
            for at in inside
        ):
            alias = re.match(r"\s*(\w*)", source.code[region.body.end : region.body.end + 80])
            found += [region.name, alias[1] if alias else ""]
    return found


def warp_size_queries(unit: Unit) -> Iterator[Call]:
    """The attribute queries that ask for the warp size, or that a wrapper may use to."""
    source = unit.source
    for name in source.names.intersection(ATTRIBUTE_QUERIES):
        for at in source.occurrences(name):
            call = source.call_at(at)
            if call and len(call.arguments) == 3 and not unit.ownership.is_own(name, at):
                asked = source.code_of(call.arguments[1]).rpartition("::")[2]
                if asked in WARP_SIZE_ATTRIBUTES or (
                    not unit.tables.name(asked) and _is_asked_indirectly(unit)
                ):
                    yield call


def _is_asked_indirectly(unit: Unit) -> bool:
    sources = (source for name in WARP_SIZE_ATTRIBUTES for source in unit.files.mentioning(name))
    return any(next(indirect_attributes(source), None) for source in sources)


def indirect_attributes(source: Source) -> Iterator[Span]:
    """Where the warp-size attribute is named outside a direct query."""
    queries = (at for name in ATTRIBUTE_QUERIES for at in source.occurrences(name))
    direct = [call.span for at in queries if (call := source.call_at(at))]
    for name in WARP_SIZE_ATTRIBUTES:
        for at in source.occurrences(name):
            if (
                not source.precedes(at.end, "=")
                and not any(span.holds(at) for span in direct)
                and source.word_before(at.start) != "case"
            ):
                yield at
