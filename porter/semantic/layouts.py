"""The size and alignment of types, as the HIP compiler lays them out on 64-bit Linux."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import NamedTuple, Protocol

from porter.model import Span
from porter.semantic.bindings import Binding
from porter.semantic.declarations import (
    FUNDAMENTAL,
    SPECIFIERS,
    Declaration,
    Record,
)
from porter.semantic.members import data_members
from porter.semantic.places import Place, agreed, bind
from porter.semantic.signatures import parameters_of
from porter.syntax.brackets import Brackets
from porter.syntax.source import holds_pattern
from porter.tables.device import TYPE_SIZES


class Values(Protocol):
    """What a layout needs of `porter.semantic.values.Evaluator`, which itself asks for layouts."""

    def expand(self, code: str, place: Place) -> str: ...
    def value(self, code: str, place: Place) -> int | None: ...
    def bindings(self, name: str, place: Place) -> list[Binding]: ...
    def bounded(self, work: Callable[[], "Layout | None"]) -> "Layout | None": ...
    def step(self) -> AbstractContextManager[None]: ...


class Layout(NamedTuple):
    """`kind` is `signed` or `unsigned` for an integer type, else empty."""

    size: int
    alignment: int
    kind: str = ""

    def holds(self, value: int) -> bool:
        bits = 8 * self.size - (self.kind == "signed")
        return (
            bool(self.kind) and (-(1 << bits) if self.kind == "signed" else 0) <= value < 1 << bits
        )


_POINTER = Layout(8, 8)
_LARGEST_OBJECT = 1 << 63
_NAMED_TYPE = re.compile(r"([\w$:\s]+)(?:<(.*)>)?", re.S)
_ALIGNMENT = re.compile(
    r"(?:alignas|__align__|__attribute__\s*\(\s*\(\s*_*aligned_*)\s*\((.*)", re.S
)


@cache
def builtin_layouts() -> dict[str, Layout]:
    return {
        name: Layout(row.size, row.alignment, row.integer)
        for row in TYPE_SIZES
        for name in row.types.split(", ")
    }


def _builtin(words: list[str]) -> Layout | None:
    if not FUNDAMENTAL.issuperset(words):
        return builtin_layouts().get(re.sub(r"^(?:cuda::)?(?:std)?::", "", "".join(words)))
    core = [word for word in words if word not in ("signed", "unsigned", "int")]
    layout = builtin_layouts().get(" ".join(core) or "int")
    return layout._replace(kind="unsigned") if layout and "unsigned" in words else layout


def type_layout(evaluator: Values, written: str, place: Place) -> Layout | None:
    if not FUNDAMENTAL.issuperset(written.split()):
        written = evaluator.expand(written, place)
    written = re.sub(r"\w+", lambda word: "" if word[0] in SPECIFIERS else word[0], written).strip()
    if written.endswith("*"):
        return _POINTER
    if array := re.fullmatch(r"(.+)\[([^\[\]]*)\]", written, re.S):
        with evaluator.step():
            element = type_layout(evaluator, array[1], place)
        return _array(element, evaluator.value(array[2], place))
    named = _NAMED_TYPE.fullmatch(written)
    if not named:
        return None
    if layout := _builtin(named[1].split()):
        return layout
    arguments = [(text, place) for text in split_list(named[2] or "")]
    return agreed(
        _binding_layout(evaluator, binding, arguments, place)
        for binding in evaluator.bindings(named[1], place)
    )


def split_list(code: str) -> list[str]:
    return [code[start:end] for start, end in Brackets(code).split(Span(0, len(code)), True)]


def _binding_layout(
    evaluator: Values, binding: Binding, arguments: list[tuple[str, Place]], place: Place
) -> Layout | None:
    source, declaration = binding.source, binding.declaration
    with evaluator.step():
        if binding.is_parameter:
            argument = place.argument(binding)
            if declaration.is_type:
                return type_layout(evaluator, *argument) if argument else None
            if declaration.dimensions:
                return _POINTER
        home = place.moved(source, declaration.at.start)
        if declaration.template:
            home = bind(home, parameters_of(source, declaration.template), arguments)
        return declared_layout(evaluator, declaration, home)


def declared_layout(evaluator: Values, declaration: Declaration, place: Place) -> Layout | None:
    """The layout of a variable or a named type. `place` is in the file that declares it."""
    if declaration.indirection:
        layout = _POINTER if declaration.indirection == "*" else None
    elif declaration.record:
        layout = _record_layout(evaluator, declaration.record, place)
    else:
        layout = type_layout(evaluator, declaration.type, place)
    for dimension in declaration.dimensions:
        layout = _array(layout, evaluator.value(dimension, place))
    return _aligned(evaluator, layout, declaration.attributes, place)


def alignment_of(evaluator: Values, variable: Declaration, place: Place) -> int | None:
    """Also of an array whose length is unknown; or the least that its attributes ask for."""
    element = variable._replace(dimensions=())
    layout = evaluator.bounded(
        lambda: (
            declared_layout(evaluator, element, place)
            or _aligned(evaluator, Layout(1, 1), variable.attributes, place)
        )
    )
    return layout.alignment if layout else None


def member_offsets(
    evaluator: Values, members: list[Declaration | None], place: Place, most_alignment: int
) -> list[int] | None:
    """Those of a struct's members, and last its size, if none were aligned to more than that."""
    offsets, end, widest = [], 0, 1
    for member in members:
        layout = member and evaluator.bounded(partial(declared_layout, evaluator, member, place))
        if not layout:
            return None
        alignment = min(layout.alignment, most_alignment)
        offsets.append(_round_up(end, alignment))
        end, widest = offsets[-1] + layout.size, max(widest, alignment)
    return [*offsets, _round_up(end, widest)]


def _array(element: Layout | None, count: int | None) -> Layout | None:
    if not element or count is None or not 0 <= element.size * count < _LARGEST_OBJECT:
        return None
    return Layout(element.size * count, element.alignment)


def _aligned(
    evaluator: Values, layout: Layout | None, attributes: tuple[str, ...], place: Place
) -> Layout | None:
    for attribute in attributes:
        match = _ALIGNMENT.match(attribute)
        if not layout or not match:
            return None
        wanted = f"({match[1]}"
        wanted = wanted[1 : Brackets(wanted).closing(0)]
        alignment = evaluator.value(wanted, place) or evaluator.value(f"alignof({wanted})", place)
        if not alignment or alignment < 0:
            return None
        layout = layout._replace(alignment=max(layout.alignment, alignment))
    return layout


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def _record_layout(evaluator: Values, record: Record, place: Place) -> Layout | None:
    """Base classes, bit-fields, packing and conditional members are not worked out."""
    source = place.source
    if record.keyword == "enum":
        return type_layout(evaluator, record.base or "int", place)
    if (
        record.base
        or record.specialisation
        or re.search(r"#|\bvirtual\b", source.code_of(record.body))
    ):
        return None
    if "pack" in source.names and holds_pattern(source, r"pragma\W+pack\b"):
        return None
    size, alignment = 0, 1
    for member in data_members(source, record):
        if not member or member.initialiser.startswith(":"):
            return None
        with evaluator.step():
            layout = declared_layout(evaluator, member, place.moved(source, member.at.start))
        if not layout:
            return None
        offset = 0 if record.keyword == "union" else _round_up(size, layout.alignment)
        size, alignment = max(size, offset + layout.size), max(alignment, layout.alignment)
    whole = _aligned(evaluator, Layout(size or 1, alignment), record.attributes, place)
    return whole and Layout(_round_up(whole.size, whole.alignment), whole.alignment)
