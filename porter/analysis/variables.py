"""Telling, without a parse, whether an expression names a variable of a toolkit type."""

import re
from collections.abc import Iterator

from porter.caches import per_source
from porter.model import Span
from porter.semantic.ownership import declarations_in
from porter.syntax.source import Source
from porter.unit import Unit

# A variable, and its depth as in `declared_as`; `None` if it has another type.
_Declared = tuple[Span, int | None]

_DECLARATOR = re.compile(r"(?:const\b|[\s*&])*+([A-Za-z_]\w*)\s*+(?=[=;,)\[{(])")
_NEXT_DECLARATOR = re.compile(r"[,;(){\[]")
_TEMPLATE_END = re.compile(r"\s*(?:,\s*\w+\s*)?>")
_NOT_BRACES = re.compile(r"[^{}]+")


@per_source
def declared_as(source: Source, type_name: str) -> dict[Span, int]:
    """Each variable of the type, with how many pointers, arrays or containers wrap it."""
    return {
        at: depth
        for written in source.occurrences(type_name)
        for at, depth in _declarators(source, written)
    }


def _declarators(source: Source, written: Span) -> Iterator[tuple[Span, int]]:
    code, at = source.code, written.end
    container = _TEMPLATE_END.match(code, at)
    at = container.end() if container else at
    in_parameters = source.follows(written.start, "(", ",")
    function = source.function_at(written.start)
    in_parameters |= bool(function and function.parameters.holds(written))
    while match := _DECLARATOR.match(code, at):
        name = Span(*match.span(1))
        named = source.function_at(name.start)
        if named and named.name_span == name:
            return
        is_array = container or code.startswith("[", match.end())
        yield name, match[0].count("*") + bool(is_array)
        at = match.end()
        while (stop := _NEXT_DECLARATOR.search(code, at)) and stop[0] in "({[":
            at = (source.brackets.closing(stop.start()) or len(code)) + 1
        if in_parameters or not stop or stop[0] != ",":
            return
        at = stop.end()


def indirections(unit: Unit, use: Span, type_name: str) -> int | None:
    """How many pointers or arrays lie between the variable at `use` and the type; else `None`."""
    source = unit.source
    name = source.code_of(use)
    function = source.function_at(use.start)
    if function and not source.follows(use.start, ".", "->"):
        for at, depth in reversed(_declarations(source, name, type_name).get(function.span, [])):
            if at.start <= use.start and _is_open(source, at, use):
                return depth
    homes = (_declarations(home, name, type_name) for home in unit.files.mentioning(name))
    depths = {depth for home in homes for _, depth in home.get(None, [])}
    return depths.pop() if len(depths) == 1 else None


@per_source
def _declarations(source: Source, name: str, type_name: str) -> dict[Span | None, list[_Declared]]:
    """The variables called `name`, in order, by the function that holds them."""
    typed = declared_as(source, type_name)
    variables = {found.at for found in declarations_in(source, name) if found.kind == "variable"}
    by_function: dict[Span | None, list[_Declared]] = {}
    for at in source.occurrences(name):
        if at in typed or at in variables:
            function = source.function_at(at.start)
            by_function.setdefault(function.span if function else None, []).append(
                (at, typed.get(at))
            )
    return by_function


def _is_open(source: Source, declaration: Span, use: Span) -> bool:
    """Whether the block that holds the declaration is still open at the use."""
    depth = 0
    for brace in _NOT_BRACES.sub("", source.code_without_directives[declaration.end : use.start]):
        depth += 1 if brace == "{" else -1
        if depth < 0:
            return False
    return True


def variable_before(source: Source, offset: int) -> tuple[Span, int] | None:
    """The name that ends the operand before `offset`, and how many subscripts follow it."""
    end, subscripts = source.skip_space_back(offset), 0
    while source.code[end - 1 : end] == "]" and (opening := source.brackets.opening(end - 1)):
        end, subscripts = source.skip_space_back(opening), subscripts + 1
    word = source.word_before(end)
    return (Span(end - len(word), end), subscripts) if word else None
