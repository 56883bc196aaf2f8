"""Turning objects on the GPU into raw room, where clang would refuse their constructor."""

from typing import NamedTuple

from porter.model import Edit, Span
from porter.semantic.declarations import FUNDAMENTAL
from porter.semantic.types import Types
from porter.syntax.masking import words
from porter.syntax.operands import operand_around
from porter.unit import Unit

_OTHER_SPECIFIERS = frozenset({"static", "const", "volatile", "__device__", "__constant__"})


class Objects(NamedTuple):
    """The variables of one statement. `written` is their type; `end` is past the `;`."""

    qualifier: Span
    written: Span
    types: Types
    names: list[Span]
    end: int


def objects_after(unit: Unit, qualifier: Span) -> Objects | None:
    """Those of `__shared__ T a, b[4];`, if none is a pointer, external or initialised."""
    source = unit.source
    start = source.skip_space(qualifier.end)
    if source.code.startswith("__align__", start):
        inside = source.parenthesised(start + len("__align__"))
        start = source.skip_space(inside.end + 1) if inside else start
    end = source.statement_at(start).end
    if source.code[end : end + 1] != ";" or FUNDAMENTAL.intersection(
        words(source.code[start:end])[:1]
    ):
        return None
    declarations = [found.declaration for found in unit.semantic.declared_in(Span(start, end))]
    if not declarations or any(
        d.indirection
        or d.initialiser
        or "" in d.dimensions
        or d.specifiers & {"extern", "volatile"}
        for d in declarations
    ):
        return None
    written = source.brackets.trim(Span(start, declarations[0].at.start))
    if written.start == written.end or _OTHER_SPECIFIERS & {*words(source.code_of(written))[:1]}:
        return None
    types = unit.semantic.types_named(written)
    return Objects(qualifier, written, types, [each.at for each in declarations], end + 1)


def in_raw_storage(unit: Unit, objects: Objects, room: str, binding: str) -> Edit:
    """Each variable as `porter::<room>`, and a reference under the old name, as `binding` says."""
    source = unit.source
    head = " ".join(source.code[objects.qualifier.start : objects.written.start].split())
    text: list[str | Span] = []
    for at in objects.names:
        name = source.code_of(at)
        dimensions = source.brackets.trim(Span(at.end, operand_around(source, at).end))
        text += [f" {head} "] if text else []
        text += [f"porter::{room}<", objects.written, dimensions]
        text.append(f"> {name}_room; {binding.format(name)}")
    return Edit(Span(objects.written.start, objects.end), text)
