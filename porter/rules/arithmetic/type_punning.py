"""Memory that one function reaches through two types, where porter cannot set the options."""

from collections.abc import Iterator
from functools import partial

from porter.analysis.numbers.places import device_body_at, pointer_casts
from porter.analysis.pytorch import is_built_by_pytorch
from porter.analysis.warp.body import Body
from porter.buildfiles.facts import has_compiler_commands, mentions_macro
from porter.model import FindingKind, Outcome, Span
from porter.rules import rule
from porter.semantic.types import VECTORS, Type
from porter.syntax.operands import operand_around
from porter.unit import Unit

TYPE_PUNNING = FindingKind(
    "type-punning",
    "warning",
    "Device code reaches the same memory through pointers to two types.",
    "nvcc sees a store through either. clang may assume that they are apart, and use a stale value."
    " porter turns that off in the build commands that it ports, and found none for this file.",
    "Compile the file with `-fno-strict-aliasing`.",
    "data[i] = 1; ((unsigned*)data)[j] = packed; return data[i];",
)


@rule()
def type_punning(unit: Unit) -> Iterator[Outcome]:
    """One option serves the whole file, so it gets one finding."""
    semantic = unit.semantic
    if _gets_option(unit):
        return
    for written, name in pointer_casts(unit.source):
        body = device_body_at(unit, name.start)
        if not body or not unit.is_free(name.start):
            continue
        new, old = semantic.types_named(written)[0], semantic.types_of(name)[0]
        families = {_family(new), _family(old)}
        if old.depth and len(families) == 2 and "" not in families and _is_indexed(body, name):
            message = (
                f"this memory is used as `{old.name}` and as `{new.name}`, and clang may miss a"
                " store through the other; compile with -fno-strict-aliasing"
            )
            yield TYPE_PUNNING.at(written, message)
            return


def _gets_option(unit: Unit) -> bool:
    """Whether the build names it, or is one to which the port adds it."""
    names = partial(mentions_macro, unit.project, unit.path)
    if has_compiler_commands(unit.project, unit.path) or names("aliasing"):
        return True
    return names("nvcc") and not is_built_by_pytorch(unit)


def _family(given: Type) -> str:
    """The types of one family may alias. Empty for bytes, which may alias any, and if unknown."""
    name = VECTORS[given.name][0] if given.name in VECTORS else given.name
    if name in ("", "void") or "char" in name:
        return ""
    return name.removeprefix("unsigned").strip() or "int"


def _is_indexed(body: Body, cast: Span) -> bool:
    """Whether the function also reads or writes through the pointer as it is declared."""
    source, semantic = body.source, body.unit.semantic
    if any("const" in each.declaration.specifiers for each in semantic.resolve(cast)):
        return False
    return any(
        (source.precedes(at.end, "[", "->") or source.follows(at.start, "*"))
        and not source.follows(operand_around(source, at).start, "&")
        and not semantic.declared_at(at)
        for at in source.occurrences_in(source.code_of(cast), body.span)
        if at != cast
    )
