"""`Traits<T>::get<N>()`: nvcc guesses that `get` is a template, and clang must be told."""

import re
from collections.abc import Iterator

from porter.caches import per_source
from porter.model import Change, Outcome, Span, insertion
from porter.rules import rule
from porter.syntax.masking import words
from porter.syntax.outline import Function
from porter.syntax.source import Source
from porter.unit import Unit

_MEMBER_CALL = re.compile(r"(?:::|\.|->)(\w++)<[^;(){}]{1,200}>\s*\(")
_PARAMETER = re.compile(r"(\w+)\s*(?:=[^,]*)?(?:,|$)")
_LONGEST_HEAD = 600


@rule("template")
def dependent_templates(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for match in _MEMBER_CALL.finditer(source.code):
        name = Span(*match.span(1))
        if source.code.endswith("std", 0, match.start()) or source.directive_at(name.start):
            continue
        function = source.function_at(name.start)
        if not function or not function.body or name.start < function.body.start:
            continue
        if not _dependent_names(source, function).isdisjoint(_owner(source, match.start())):
            reason = "clang needs `template` before a member template of a dependent type."
            yield Change(name, reason, [insertion(name.start, "template ")])


def _owner(source: Source, joint: int) -> list[str]:
    """The name, or the template arguments, just before `::`, `.` or `->`."""
    if source.code[joint - 1] != ">":
        return [source.word_before(joint)]
    angle = source.brackets.opening_angle(joint - 1)
    return words(source.code[angle:joint]) if angle else []


@per_source
def _dependent_names(source: Source, function: Function) -> set[str]:
    """The function's and its classes' template parameters, and what is declared with them."""
    code = source.code_without_directives
    heads = [Span(function.span.start, function.name_span.start)]
    for region in source.regions_at(function.span.start):
        if region.kind != "namespace" and region.body.holds(function.span):
            start = max(0, region.body.start - _LONGEST_HEAD)
            start = max(start, *(code.rfind(end, start, region.body.start) for end in ";{}"))
            heads.append(Span(start, region.body.start))
    names: set[str] = set()
    for head in heads:
        for match in re.compile(r"\btemplate\s*<").finditer(code, *head):
            if close := source.brackets.closing_angle(match.end() - 1):
                names.update(_PARAMETER.findall(code[match.end() : close].strip()))
    if not names:
        return names
    declarations = re.finditer(
        r"\busing\s+(\w+)\s*=([^;]*)"
        r"|\b(\w++(?:<[^;(){}]{1,200}>)?)[\s&*]++(?:const\s+)?(\w++)\s*[;,)=({]",
        source.code_of(function.span),
    )
    for found in declarations:
        if not names.isdisjoint(words(found[2] or found[3] or "")):
            names.add(found[1] or found[4])
    return names
