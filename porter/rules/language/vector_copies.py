"""Copies that CUDA's plain structs allow: `auto [x, y] = v`, and between `dim3` and `uint3`."""

import re
from collections.abc import Iterator

from porter.analysis.variables import indirections
from porter.analysis.vectors import (
    RANKS,
    vector_names,
)
from porter.model import Change, Outcome, Span, insertion, replace
from porter.rules import rule
from porter.unit import Unit

# A variable or an element, which can be written several times over.
_VALUE = r"\s*=\s*(?P<value>(?P<name>\w+)(?:\[(?:[\w\s.*/%]|[-+](?![-+]))+\])*)(?=\s*;)"
_BINDING = re.compile(rf"\s*(?P<reference>&?)\s*\[(?P<names>[\w\s,]+)\]{_VALUE}")
_COPY = re.compile(rf"\s+\w+{_VALUE}")


@rule("auto")
def vector_bindings(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for at in source.occurrences("auto"):
        match = _BINDING.match(source.code, at.end)
        if not match or not unit.is_free(at.start):
            continue
        names = match["names"].replace(",", " ").split()
        types = (
            written
            for written, meaning in vector_names(unit).items()
            if RANKS[meaning] == len(names) and not unit.ownership.declarations(meaning)
        )
        if any(_is_of_type(unit, match, written) for written in types):
            copies = ", ".join(
                f"{match['reference']}{name} = {match['value']}.{axis}"
                for name, axis in zip(names, "xyzw", strict=False)
            )
            reason = "HIP's vectors hold a union, so they cannot be bound by parts."
            yield replace(Span(*match.span()), f" {copies}", reason)


@rule("uint3")
def index_copies(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for target, other, maker in (("uint3", "dim3", "make_uint3"), ("dim3", "uint3", "dim3")):
        for at in unit.uses(target):
            match = _COPY.match(source.code, at.end)
            if match and _is_of_type(unit, match, other):
                parts = ", ".join(f"{match['value']}.{axis}" for axis in "xyz")
                reason = "HIP does not convert between dim3 and uint3."
                yield replace(Span(*match.span("value")), f"{maker}({parts})", reason)


def _is_of_type(unit: Unit, match: re.Match[str], written: str) -> bool:
    return indirections(unit, Span(*match.span("name")), written) == match["value"].count("[")


@rule("threadIdx", "blockIdx")
def whole_indices(unit: Unit) -> Iterator[Outcome]:
    """`uint3 i = threadIdx` does not compile in HIP, where `threadIdx` converts only to `dim3`."""
    source = unit.source
    if not any("uint3" in visible.names for visible in unit.files.visible):
        return
    for name in ("threadIdx", "blockIdx", "blockDim", "gridDim"):
        for at in source.occurrences(name):
            is_whole = source.precedes(at.end, ",", ")", ";") and source.follows(
                at.start, "=", "(", ",", "return"
            )
            is_ported = source.code.endswith("as_index(", 0, at.start)
            on_device = is_whole and unit.space_at(at.start) in ("kernel", "device")
            if (
                on_device
                and not is_ported
                and at in unit.uses(name)
                and not _is_macro_argument(unit, at)
            ):
                edits = [insertion(at.start, "porter::as_index("), insertion(at.end, ")")]
                yield Change(
                    at, f"HIP's {name} does not convert to uint3.", edits, ["vectors:as_index"]
                )


def _is_macro_argument(unit: Unit, at: Span) -> bool:
    opening = unit.source.code.rfind("(", 0, at.start)
    return bool(unit.files.macros(unit.source.word_before(opening)))


@rule("uint3")
def uint3_launch_sizes(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for launch in source.launches.whole:
        function = source.function_at(launch.opener.start)
        before = source.code[function.span.start : launch.opener.start] if function else ""
        for size in launch.configuration[:2]:
            name = source.code_of(size)
            if name.isidentifier() and re.search(rf"\buint3[\s&]+(?:\w+\s*,\s*)*{name}\b", before):
                edits = [
                    insertion(size.start, "dim3("),
                    insertion(size.end, f".x, {name}.y, {name}.z)"),
                ]
                yield Change(size, "HIP's uint3 does not convert to dim3.", edits)
