"""Braced lists for toolkit structs whose members come in another order in HIP."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from porter.analysis.host_compilers import host_units
from porter.model import Change, Edit, FindingKind, Outcome, Span
from porter.rules import rule
from porter.semantic.lists import without_designator
from porter.syntax.source import Source
from porter.tables.api import MEMBERS
from porter.tables.generated import REORDERED_STRUCTS, ReorderedStruct
from porter.unit import Unit

MEMBER_ORDER = FindingKind(
    "member-order",
    "error",
    "A braced list sets a struct's members in CUDA's order, and porter could not reorder it.",
    "HIP's twin declares them in another order, so the list would set the wrong members.",
    "Start from `{}`, and assign each member by name.",
    "cudaMemsetParams fill = {COMMON_FIELDS, count, 1};",
)

_ZEROS = ("0", "{}", "{0}", "NULL", "nullptr")


class _Item(NamedTuple):
    member: str
    value: Span
    whole: Span


@cache
def _structs() -> dict[str, ReorderedStruct]:
    return {row.type: row for row in REORDERED_STRUCTS}


@cache
def _renamed(struct: str) -> dict[str, str]:
    """The rows of a struct also serve its tag and its versions, such as `_v2_st`."""
    return {row.member: row.hip for row in MEMBERS if struct.startswith(row.type)}


def _structs_in(source: Source) -> frozenset[str]:
    return source.names.intersection(_structs())


@rule(languages=("cuda", "cpp"))
def member_order(unit: Unit) -> Iterator[Outcome]:
    if not unit.sees_toolkit or not unit.files.around.listed(_structs().keys(), _structs_in):
        return
    for braces in unit.semantic.lists:
        for filled in unit.semantic.filled_by(braces, lambda each: each.is_one_of(_structs())):
            if filled.items and unit.is_free(filled.items[0].start):
                name = next(each.name for each in filled.types if each.is_one_of(_structs()))
                yield from _reordered(unit, _structs()[name], filled.items)


def _reordered(unit: Unit, struct: ReorderedStruct, spans: list[Span]) -> Iterator[Outcome]:
    source, whole = unit.source, Span(spans[0].start, spans[-1].end)
    reason = f"HIP's twin of {struct.type} has its members in another order."
    if len(spans) == 1 and "".join(source.code_of(whole).split()) in _ZEROS:
        # The zero would go to a dim3, which C++ otherwise starts at 1.
        if struct.hip_members[0].endswith("Dim") and not host_units(unit, "c"):
            yield Change(whole, reason, [Edit(whole, "")]).for_both()
        return
    if len(spans) == 1 and any(t.is_one_of(_structs()) for t in unit.semantic.types_of(whole)):
        return  # a copy
    items = _items(unit, struct, spans)
    if not items and all(without_designator(source, span)[0] for span in spans):
        return  # each says where it goes, so the worst is that the compiler refuses it
    if items and all(item.value == item.whole for item in items):
        if all(a.member == b for a, b in zip(items, struct.hip_members, strict=False)):
            return
    elif items and items == _in_order(struct, items) and _are_spelled(source, items):
        return
    has_comments = source.text[whole.start : whole.end] != source.code_of(whole)
    # clang and C take designators in any order, and g++ does not.
    if not items or (has_comments and host_units(unit, "c++")):
        yield MEMBER_ORDER.at(whole, f"{reason[:-1]}; assign them by name")
        return
    ordered = items if has_comments else _in_order(struct, items)
    gaps = [Span(a.end, b.start) for a, b in pairwise(spans)]
    yield Change(whole, reason, [Edit(whole, list(_designated(ordered, gaps)))])


def _items(unit: Unit, struct: ReorderedStruct, spans: list[Span]) -> list[_Item]:
    """Each with HIP's name for its member. None at all, if there is doubt about one."""
    source, items, renamed = unit.source, [], _renamed(struct.type)
    if len(spans) > len(struct.members) or "#" in source.code[spans[0].start : spans[-1].end]:
        return []
    for span, member in zip(spans, struct.members, strict=False):
        named, value = without_designator(source, span)
        member = renamed.get(named or member, named or member)
        text = source.code_of(value)
        hides_more = text.isidentifier() and "," in unit.semantic.expand(value).partition("(")[0]
        is_part = named and not source.follows(value.start, "=")  # as in `.gridDim.x = 1`
        if member.partition(".")[0] not in struct.hip_members:
            return []
        if hides_more or is_part or text.endswith("..."):
            return []
        items.append(_Item(member, value, span))
    axes = [item.member[-2:] for item in items if "." in item.member]
    is_mixed = len({item.value == item.whole for item in items}) > 1
    return [] if is_mixed or axes != [".x", ".y", ".z"] * (len(axes) // 3) else items


def _in_order(struct: ReorderedStruct, items: list[_Item]) -> list[_Item]:
    return sorted(items, key=lambda item: struct.hip_members.index(item.member.partition(".")[0]))


def _are_spelled(source: Source, items: list[_Item]) -> bool:
    return all(source.code_of(item.whole)[1:].lstrip().startswith(item.member) for item in items)


def _designated(items: list[_Item], gaps: list[Span]) -> Iterator[str | Span]:
    """The three numbers of a grid or a block become one `dim3`."""
    between: Iterator[str | Span] = iter(["", *gaps])
    for member, group in groupby(items, lambda item: item.member.partition(".")[0]):
        first, *others = group
        yield from (next(between), f".{member} = {'{' * bool(others)}", first.value)
        for item in others:
            yield from (next(between), item.value)
        yield "}" * bool(others)
