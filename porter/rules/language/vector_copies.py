"""Copies that CUDA's plain structs allow: `auto [x, y] = v`, and between `dim3` and `uint3`."""

import re
from collections.abc import Iterator

from porter.model import Outcome, Span, replace
from porter.rules import rule
from porter.rules.api.variables import indirections
from porter.rules.language.vector_types import RANKS, vector_names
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
