"""Where host code asks a device for its warp size."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from porter.analysis.warp.builtins import WARP_SIZE, WARP_SIZE_ATTRIBUTES
from porter.caches import per_source
from porter.model import Span
from porter.syntax.intervals import Intervals
from porter.syntax.lexed import Call
from porter.syntax.operands import owner_of
from porter.syntax.source import Source
from porter.unit import Unit

ATTRIBUTE_QUERIES = ("cudaDeviceGetAttribute", "cuDeviceGetAttribute")
PROPERTIES = ("cudaDeviceProp", "hipDeviceProp_t")

_WRITTEN = re.compile(r"\s*(?:[-+*/%|&^]?=(?!=)|<<=|>>=|\+\+|--|\()")


class Property(NamedTuple):
    """A read of `holder.warpSize`. Not `certain` if the project has such a member too."""

    span: Span
    holder: Span
    certain: bool


def warp_size_properties(unit: Unit) -> Iterator[Property]:
    source = unit.source
    for at in source.occurrences(WARP_SIZE):
        holder = None if _WRITTEN.match(source.code, at.end) else owner_of(source, at)
        if not holder or unit.is_frozen(at.start) or _is_address(source, holder.start):
            continue
        is_toolkits = _holds_properties(unit, holder)
        if is_toolkits is not False:
            yield Property(Span(holder.start, at.end), holder, bool(is_toolkits))


def _is_address(source: Source, start: int) -> bool:
    return source.follows(start, "&") and source.follows(
        source.skip_space_back(start) - 1, "(", ",", "="
    )


def _holds_properties(unit: Unit, holder: Span) -> bool | None:
    """`None` where the holder's type is unknown, and the project has such a member too."""
    types = [each.base for each in unit.semantic.types_of(holder)]
    if all(each.is_one_of(PROPERTIES) for each in types):
        return True
    has_namesakes = any(found.is_member for found in unit.semantic.declarations(WARP_SIZE))
    if unit.source.code_of(holder) == "this" or (has_namesakes and all(t.record for t in types)):
        return False
    return None if has_namesakes else True


def warp_size_queries(unit: Unit) -> Iterator[Call]:
    """The attribute queries that ask for the warp size, or that a wrapper may use to."""
    source = unit.source
    for name in source.names.intersection(ATTRIBUTE_QUERIES):
        for at in source.occurrences(name):
            call = source.call_at(at)
            if call and len(call.arguments) == 3 and not unit.semantic.is_own(name, at):
                asked = source.code_of(call.arguments[1]).rpartition("::")[2]
                if asked in WARP_SIZE_ATTRIBUTES or (
                    not unit.tables.name(asked) and _is_asked_indirectly(unit)
                ):
                    yield call


def _is_asked_indirectly(unit: Unit) -> bool:
    return bool(unit.files.mentioning(*WARP_SIZE_ATTRIBUTES).where(indirect_attributes))


@per_source
def indirect_attributes(source: Source) -> list[Span]:
    """Where the warp-size attribute is named outside a direct query."""
    queries = (at for name in ATTRIBUTE_QUERIES for at in source.occurrences(name))
    direct = Intervals((call.span, call) for at in queries if (call := source.call_at(at)))
    return [
        at
        for name in WARP_SIZE_ATTRIBUTES
        for at in source.occurrences(name)
        if not source.precedes(at.end, "=")
        and not direct.around(at.start)
        and source.word_before(at.start) != "case"
    ]
