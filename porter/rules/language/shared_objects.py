"""Objects on the GPU of a type with a constructor, which nvcc skips and clang refuses."""

import re
from collections.abc import Iterator

from porter.caches import per_source
from porter.model import Change, Edit, Outcome, Span
from porter.rules import rule
from porter.semantic.arithmetic import data_members, find_class
from porter.syntax.source import Source
from porter.unit import Unit

_DECLARATION = re.compile(
    r"\s+(?P<alignment>__align__\s*\([^;]{0,80}?\)\s+)?"
    r"(?P<type>(?:typename\s+|struct\s+)?[\w:]+(?:\s*<[^;(){}]*>)?)\s+"
    r"(?P<names>\w+\s*+(?:\[[^;\]]+\]\s*+)*+(?:,\s*+\w+\s*+(?:\[[^;\]]+\]\s*+)*+)*+);"
)
_DECLARATOR = re.compile(r"(\w+)\s*((?:\s*\[[^;\]]+\])*)")
_GENERATOR = r"curandState(?:_t|[A-Z]\w*)?$"
_LIBRARY_TYPES = re.compile(
    rf"(?:thrust|std|cuda::std)::(?:complex|pair|tuple|optional)\b|dim3$|{_GENERATOR}"
)
_ALIAS = re.compile(
    r"typedef\s++([^;{}]{1,500}?)\s++(\w++)\s*+;|using\s++(\w++)\s*+=\s*+([^;]{1,500}+);"
)
_PLAIN = frozenset("float double int unsigned char short long bool half uint T".split())


@rule("__shared__")
def shared_objects(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for at in source.occurrences("__shared__"):
        match = _DECLARATION.match(source.code, at.end)
        if (
            not match
            or match["type"] in _PLAIN
            or source.word_before(at.start) in ("extern", "volatile")
        ):
            continue
        if unit.space_at(at.start) in ("kernel", "device") and _has_constructor(
            unit, match["type"]
        ):
            yield Change(
                at,
                "clang allows no constructor for a __shared__ object; nvcc never ran it.",
                [_in_room(match, at, "uninitialised", "auto& {0} = {0}_room.get();")],
                ["language:uninitialised"],
            )


@rule("__device__", "__constant__")
def device_generators(unit: Unit) -> Iterator[Outcome]:
    """cuRAND's states are plain structs, and hipRAND's have constructors."""
    source = unit.source
    if not any("curand_kernel.h" in visible.text for visible in unit.files.visible):
        return
    for at in (*source.occurrences("__device__"), *source.occurrences("__constant__")):
        match = _DECLARATION.match(source.code, at.end)
        if (
            match
            and re.match(_GENERATOR, match["type"])
            and source.word_before(at.start) != "extern"
            and not source.function_at(at.start)
            and not unit.ownership.declarations(match["type"])
        ):
            binding = "static constexpr auto& {0} = {0}_room.value;"
            yield Change(
                at,
                "clang runs no constructor for a device variable, and hipRAND's states have one.",
                [_in_room(match, at, "unconstructed", binding)],
                ["language:unconstructed"],
            )


def _in_room(match: re.Match[str], qualifier: Span, room: str, binding: str) -> Edit:
    """Each variable of the declaration as raw room, and a reference under the old name."""
    kind = Span(*match.span("type"))
    head = match.string[qualifier.start : kind.start].split()
    text: list[str | Span] = []
    for declarator in _DECLARATOR.finditer(match.string, *match.span("names")):
        name = declarator[1]
        text += [f" {' '.join(head)} "] if text else []
        text += [f"porter::{room}<", kind, Span(*declarator.span(2))]
        text.append(f"> {name}_room; {binding.format(name)}")
    return Edit(Span(kind.start, match.end()), text)


@per_source
def _aliases(source: Source) -> dict[str, list[str]]:
    """What each name that a `typedef` or `using` declares stands for."""
    found: dict[str, list[str]] = {}
    for old, new, alias, aliased in _ALIAS.findall(source.code):
        found.setdefault(new or alias, []).append(old or aliased)
    return found


def _has_constructor(unit: Unit, written: str, depth: int = 0) -> bool:
    """Whether default construction does anything."""
    if _LIBRARY_TYPES.match(written.removeprefix("struct ")):
        return True
    name = written.partition("<")[0].split("::")[-1].split()[-1]
    if written.startswith("porter::") or name in _PLAIN or depth > 3:
        return False
    found = find_class(unit.files, name)
    if not found:
        aliases = unit.files.gather(name, lambda source: _aliases(source).get(name, []))
        return any(_has_constructor(unit, alias, depth + 1) for alias in aliases)
    source, region = found
    members = [
        s
        for s in data_members(source, region).split(";")
        if not re.search(r"\b(?:static|using|typedef|enum)\b", s)
    ]
    if any(re.search(r"[={]", member) for member in members):
        return True
    for function in source.functions_by_name.get(name, ()):
        if region.body.holds(function.span):
            parameters = source.brackets.split(function.parameters, declarations=True)
            is_default = all(
                "=" in source.code_of(p) or source.code_of(p) == "void" for p in parameters
            )
            rest = "".join(source.code[function.parameters.end : function.span.end].split())
            if is_default and (
                rest not in ("){}", ")=default;")
                or (parameters and "=" in source.code_of(function.parameters))
            ):
                return True
    types = (
        re.match(r"\s*(?:\w+\s*:(?!:)\s*)?([\w:]+(?:<.*>)?)\s+\w", member) for member in members
    )
    return any(_has_constructor(unit, match[1], depth + 1) for match in types if match)
