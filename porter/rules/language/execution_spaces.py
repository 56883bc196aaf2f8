"""Declarations of one function that disagree on `__host__` and `__device__`.

nvcc merges what they say. For clang they are different functions.
"""

import re
from collections.abc import Iterator

from porter.model import Change, Outcome, Span, insertion
from porter.rules import rule
from porter.syntax.outline import Function
from porter.syntax.source import Source
from porter.unit import Unit

_WRITTEN = {"device": "__device__ ", "host-device": "__host__ __device__ "}
_SPECIALISATION = re.compile(r"(?:extern\s+)?template(?:\s*<\s*>\s*+|\s++)(?!<|template\b)")
_KEYWORDS = frozenset("int char long short float double unsigned signed const void bool".split())


@rule()
def execution_spaces(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if not any("__device__" in visible.names for visible in unit.files.visible):
        return
    for function in source.outline.functions:
        others = [
            (home, other)
            for home in unit.files.visible
            if function.name in home.names
            for other in home.functions_by_name.get(function.name, ())[:50]
            if (other.body is None) != (function.body is None)
        ]
        if not others or ("__host__" in _head(source, function) and unit.space(function) == "host"):
            continue
        space = unit.space(function)
        for home, other in others:
            theirs = unit.space(other, home)
            is_wider = theirs in _WRITTEN and theirs != space and space in ("host", "device")
            if is_wider and _is_same_function(source, function, home, other):
                added = _WRITTEN[theirs] if space == "host" else "__host__ "
                at = _specifiers_start(source, function)
                reason = "clang needs every declaration of a function to name the same targets."
                yield Change(function.name_span, reason, [insertion(at, added)])
                break


@rule("template")
def specialisations(unit: Unit) -> Iterator[Outcome]:
    """For nvcc, a specialisation or an instantiation that names no targets has its template's."""
    source = unit.source
    for function in source.outline.functions:
        head = _head(source, function)
        keyword = _SPECIALISATION.match(head)
        if not keyword or "__host__" in head or unit.space(function) != "host":
            continue
        spaces = {
            unit.space(other, home)
            for home in unit.files.visible
            if function.name in home.names
            for other in home.functions_by_name.get(function.name, ())[:50]
            if not _SPECIALISATION.match(_head(home, other))
        }
        # An unknown word in front may be a macro for the targets.
        is_plain = not re.search(r"\b[A-Z_]{3}\w*\s+\w+\s+\S*$|\b__(?!inline|force)", head)
        if len(spaces) == 1 and (space := spaces.pop()) in _WRITTEN and is_plain:
            added = insertion(function.span.start + keyword.end(), _WRITTEN[space])
            reason = "clang needs a specialisation to name its template's targets."
            yield Change(function.name_span, reason, [added])


def _head(source: Source, function: Function) -> str:
    return source.code_of(Span(function.span.start, function.name_span.start))


def _is_same_function(source: Source, function: Function, home: Source, other: Function) -> bool:
    pairs = ((source, function), (home, other))
    if any(
        "#" in _head(s, f) or re.search(r"template\s*(?:<\s*>|[^<\s])", _head(s, f))
        for s, f in pairs
    ):
        return False
    return _signature(source, function) == _signature(home, other)


def _signature(source: Source, function: Function) -> tuple[object, ...]:
    qualifier = re.search(r"(\w+)\s*(?:<[^;]*>\s*)?::\s*$", _head(source, function))
    owner = qualifier[1] if qualifier else "".join(function.scope[-1:])
    types = []
    for parameter in source.brackets.split(function.parameters, declarations=True):
        tokens = re.findall(r"\w+|\S", source.code_of(parameter).partition("=")[0])
        tokens = [token for token in tokens if token not in ("const", "__restrict__")]
        if (
            len(tokens) > 1
            and tokens[-1].isidentifier()
            and tokens[-1] not in _KEYWORDS
            and tokens[-2] != ":"
        ):
            tokens.pop()
        types.append(tokens)
    is_const = source.precedes(function.parameters.end + 1, "const")
    conditions = [
        b.condition for _, b in source.branches_at(function.span.start) if "CUDA" in b.condition
    ]
    return owner, [] if types == [["void"]] else types, is_const, conditions


def _specifiers_start(source: Source, function: Function) -> int:
    at = function.span.start
    prefix = re.compile(r'template\s*<|extern\s*" *"\s*')
    while match := prefix.match(source.code, at):
        close = (
            source.brackets.closing_angle(match.end() - 1)
            if match[0][-1] == "<"
            else match.end() - 1
        )
        if not close:
            break
        at = source.skip_space(close + 1)
    return at
