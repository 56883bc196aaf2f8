"""Braced lists, and the part of an object that each of their items goes to."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile
from typing import NamedTuple

from porter.caches import per_source
from porter.model import Span
from porter.semantic.declarations import Declaration, base_classes
from porter.semantic.destinations import compound_literal
from porter.semantic.expression_types import ExpressionTypes
from porter.semantic.members import data_members, members_named
from porter.semantic.places import Place
from porter.semantic.signatures import parameters_of
from porter.semantic.types import UNKNOWN, Type, Types, any_of
from porter.syntax.source import Source

_MAY_OPEN_LIST = re.compile(r"\{(?=[^;{}]*+[{}])(?!\s*+\})")
_DESIGNATOR = re.compile(r"\.\s*([A-Za-z_]\w*)\s*(?:=\s*)?")
_MOST_DEPTH = 16
_PAIRS = ("std::pair", "pair", "thrust::pair")
# Each with the number of halves whose bits it holds.
_RAW_HALVES = {"__half_raw": 1, "__nv_half_raw": 1, "__half2_raw": 2, "__nv_half2_raw": 2}
_TOOLKIT_AGGREGATES = {
    "dim3": ("unsigned", ("x", "y", "z")),
    "cudaPos": ("unsigned long", ("x", "y", "z")),
    "cudaExtent": ("unsigned long", ("width", "height", "depth")),
}


class Filled(NamedTuple):
    """A number or a vector, with the items that give its value.

    `brace` opens its own list. It is `None` where the items stand in the list of what holds it,
    and then `omitted_braces` counts the holders between whose braces are left out too.
    """

    types: Types
    items: list[Span]
    brace: int | None
    omitted_braces: int = 0
    is_in_array: bool = False


class _Items(list[Span]):
    """Those that are still to be placed, last first."""

    def __init__(self, items: list[Span], whole: Types) -> None:
        super().__init__(reversed(items))
        self.whole, self.total = whole, len(items)


class _Slot(NamedTuple):
    """A member, an element or a parameter. Its types are worked out only if an item reaches it."""

    name: str
    types: Callable[[], Types]


@per_source
def outer_lists(source: Source) -> list[Span]:
    """The braces that hold items and no statement, but for those inside another such pair."""
    found, code, at = [], source.code, 0
    while match := _MAY_OPEN_LIST.search(code, at):
        brace, at = match.span()
        if source.follows(brace, ")") and not compound_literal(source, brace):
            continue
        close = source.brackets.closing(brace)
        if close and code.find(";", brace, close) < 0 and not _is_definition(source, brace):
            found.append(Span(brace, close + 1))
            at = close
    return found


def without_designator(source: Source, item: Span) -> tuple[str, Span]:
    """The member that an item names, if any, and its value."""
    designator = _DESIGNATOR.match(source.code, *item)
    return (designator[1], Span(designator.end(), item.end)) if designator else ("", item)


def _is_definition(source: Source, brace: int) -> bool:
    if any(region.body.start == brace for region in source.regions_at(brace)[-1:]):
        return True
    function = source.function_at(brace)
    if function and function.body and function.body.start == brace:
        return True
    return "enum" in source.code_of(source.statement_at(brace)).split()


class Lists:
    def __init__(self, source: Source, expressions: ExpressionTypes) -> None:
        self.source, self.expressions, self.lookup = source, expressions, expressions.lookup
        self._known_slots: dict[Types, list[_Slot]] = {}

    def may_hold(self, types: Types, is_wanted: Callable[[Type], object]) -> bool:
        """A quick test, which spares reading a table of numbers for its vectors."""
        return any(
            is_wanted(each.base) or not each.base.is_arithmetic for each in types if each.name
        )

    def filled(self, braces: Span, types: Types) -> Iterator[Filled]:
        """The numbers and vectors that a list sets, up to the first item that is in doubt."""
        split = self.source.brackets.split(Span(braces.start + 1, braces.end - 1))
        items = [item for item in split if item.start < item.end]
        if constructors := [each for one in types for each in self._constructors(one)]:
            fitting = [each for each in constructors if len(each) == len(items)]
            fitting = fitting or [each for each in constructors if len(each) > len(items)]
            for item, *slots in zip(items, *fitting, strict=False):
                taken = any_of(slot.types() for slot in slots)
                if self.source.code[item.start] == "{":
                    yield from self.filled(item, taken)
                elif all(each.is_arithmetic for each in taken):
                    yield Filled(taken, [item], None)
        elif not self._slots(types):
            yield Filled(types, items, braces.start)
        elif len(items) == 1 and self._types_of(items[0]) == types:
            return  # a copy
        elif len(items) == 1 and self._is_whole_container(items[0], types):
            yield from self.filled(items[0], types)
        else:
            yield from self._spread(types, _Items(items, types), 0)

    def _is_whole_container(self, item: Span, types: Types) -> bool:
        """As the inner list of `std::vector<float2> v{{a, b}}` is, for it holds no numbers."""
        source, whole = self.source, types[0]
        if source.code[item.start] != "{" or whole.arrays or not whole.is_sequence:
            return False
        if not all(each.rank for each in self.lookup.element(whole)):
            return False
        inner = source.brackets.split(Span(item.start + 1, item.end - 1))[:1]
        return any(
            source.code[first.start] == "{" or all(each.rank for each in self._types_of(first))
            for first in inner
        )

    def _numbers_in(self, types: Types, depth: int = 0) -> int | None:
        if types[0].rank or types[0].is_arithmetic:
            return types[0].rank or 1
        slots = [] if types[0].is_sequence or depth > _MOST_DEPTH else self._slots(types)
        counts = [self._numbers_in(slot.types(), depth + 1) for slot in slots]
        return sum(filter(None, counts)) if counts and all(counts) else None

    def _spread(self, types: Types, pending: _Items, depth: int) -> Iterator[Filled]:
        """Gives items to the parts of one object, as long as it has parts."""
        slots, position = self._slots(types), 0
        repeats, positions = types[0].is_sequence or types[0].is_map, dict[str, int]()
        while pending and slots and (repeats or position < len(slots) or not depth):
            if designator := _DESIGNATOR.match(self.source.code, *pending[-1]):
                if depth:
                    return
                positions = positions or {slot.name: at for at, slot in enumerate(slots)}
                position = positions.get(designator[1], len(slots))
                pending[-1] = Span(designator.end(), pending[-1].end)
            if position >= len(slots):
                return
            is_last = position == len(slots) - 1
            count = len(pending)
            yield from self._one(slots[position].types(), pending, depth, is_last, repeats)
            if len(pending) == count:
                pending.clear()
            position += not repeats

    def _one(
        self, types: Types, pending: _Items, depth: int, is_last: bool, in_array: bool
    ) -> Iterator[Filled]:
        item = pending[-1]
        is_text = self.source.code[item.start] == '"'
        if self.source.code[item.start] == "{":
            yield from self.filled(pending.pop(), types)
        elif all(each.is_arithmetic or (each.pointers and not each.arrays) for each in types):
            yield Filled(types, [pending.pop()], None)
        elif (
            not types[0].depth
            and (count := _RAW_HALVES.get(types[0].name))
            and self._is_number(item, pending)
        ):
            yield Filled(types, [pending.pop() for _ in range(min(count, len(pending)))], None)
        elif self._is_opaque(types):
            if not any(each.rank for each in self._types_of(item)):  # else it may be the first part
                pending.pop()
        elif self._starts_part(item, types) or (types[0].arrays and is_last and not is_text):
            yield from self._spread(types, pending, depth + 1)
        elif not self._is_number(item, pending):
            # An item of unknown type may be a whole part, or its first number.
            if UNKNOWN not in self._types_of(item):
                pending.pop()
        elif len({each.rank for each in types}) == 1 and types[0].rank:
            items = [pending.pop() for _ in range(min(types[0].rank, len(pending)))]
            yield Filled(types, items, None, depth, in_array)
        elif depth < _MOST_DEPTH and (is_last or not types[0].is_sequence):
            yield from self._spread(types, pending, depth + 1)

    def _starts_part(self, item: Span, types: Types) -> bool:
        """Whether a vector or an object is given where an aggregate of another type is due."""
        given = self._types_of(item)
        if any(each.rank for each in types) or not all(each.rank or each.record for each in given):
            return False
        first = self._slots(types)[0].types()
        return {each.name for each in given} == {each.name for each in first} != {types[0].name}

    def _is_number(self, item: Span, items: _Items) -> bool:
        """With an item for each number of the whole, no item can be a larger part."""
        is_known = all(each.is_arithmetic for each in self._types_of(item))
        return is_known or items.total == self._numbers_in(items.whole)

    def _is_opaque(self, types: Types) -> bool:
        return not any(each.rank for each in types) and not self._slots(types)

    def _types_of(self, item: Span) -> Types:
        return self.expressions.of(self.source.code_of(item), Place(self.source, item.start))

    def _slots(self, types: Types) -> list[_Slot]:
        """The parts of an aggregate in order, or the one kind of part of a sequence."""
        if types not in self._known_slots:
            each = [self._parts(one) for one in types]
            is_alike = len({len(parts) for parts in each}) == 1
            self._known_slots[types] = [*map(_either, zip(*each, strict=True))] if is_alike else []
        return self._known_slots[types]

    def _parts(self, whole: Type) -> list[_Slot]:
        if whole.is_one_of(_PAIRS) and len(whole.arguments) == 2:
            return [_Slot("", partial(self.lookup.argument, whole, index)) for index in (0, 1)]
        if whole.is_map:
            return [
                _Slot("", lambda: (replace(whole, name=_PAIRS[0], arguments=whole.arguments[:2]),))
            ]
        if whole.is_sequence:
            return [_Slot("", partial(self.lookup.element, whole))]
        if whole.is_standard_array:
            element = partial(self.lookup.element, whole)
            return [_Slot("", lambda: tuple(each.wrapped(arrays=1) for each in element()))]
        if whole.is_one_of(_TOOLKIT_AGGREGATES):
            number, names = _TOOLKIT_AGGREGATES[whole.name]
            return [_Slot(name, lambda: (Type(number),)) for name in names]
        record, place = whole.record, whole.place
        if whole.depth or not record or not place or record.keyword == "enum":
            return []
        if self._constructors(whole):
            return []
        bases = [
            _Slot("", partial(self.lookup.named, each, place)) for each in base_classes(record)
        ]
        members = takewhile(bool, data_members(place.source, record))
        return bases + [self._slot(member, place) for member in members if member]

    def _slot(self, declaration: Declaration, place: Place) -> _Slot:
        home = place.moved(place.source, declaration.at.start)
        return _Slot(declaration.name, partial(self.lookup.of_declaration, declaration, home))

    def _constructors(self, whole: Type) -> list[list[_Slot]]:
        """The parameters of each, but for those that take none or a copy."""
        record, place = whole.record, whole.place
        if whole.depth or not record or not place:
            return []
        found = []
        for member in members_named(place.source, record, whole.name):
            function = member.function
            parameters = parameters_of(place.source, function.parameters) if function else []
            if parameters and [each.type for each in parameters] != [whole.name]:
                found.append([self._slot(parameter, place) for parameter in parameters])
        return found


def _either(slots: tuple[_Slot, ...]) -> _Slot:
    return _Slot(slots[0].name, cache(lambda: any_of(slot.types() for slot in slots)))
