"""Which declarations a name may mean at some place, by C++'s rules of scope."""

import re
from bisect import bisect_left
from itertools import islice
from typing import NamedTuple

from porter.caches import per_source
from porter.model import Span
from porter.project.visible import VisibleFiles
from porter.semantic.branches import is_conditional, is_excluded
from porter.semantic.declarations import Declaration, after_labels, parse_parameters, template_head
from porter.semantic.statements import (
    declaration_at,
    reach_of,
    statement_brackets,
    statement_start,
    words_in,
)
from porter.syntax.outline import Function
from porter.syntax.source import Source

# Past this many declarations of one name, it is unknown: that keeps the work linear.
MOST_NAMESAKES = 32
_MOST_LOCALS = 200


class Binding(NamedTuple):
    """`reach` is the code that can change a variable; `None` if code anywhere can."""

    source: Source
    declaration: Declaration
    reach: Span | None = None
    is_parameter: bool = False
    is_member: bool = False


def bindings(files: VisibleFiles, source: Source, offset: int, written: str) -> list[Binding]:
    """There are several where `#if` branches or namespaces leave the choice open."""
    *qualifiers, name = (part.strip() for part in written.split("::"))
    if source.macro_at(offset):
        return _in_macro(files, source, offset, qualifiers, name)
    function = source.function_at(offset)
    if not qualifiers:
        if function and (found := _locals(source, function, offset, name)):
            return found
        if parameter := _template_parameter(source, function, offset, name):
            return [Binding(source, parameter, is_parameter=True)]
    return _outside_functions(files, _enclosing_names(source, function, offset), qualifiers, name)


def _in_macro(
    files: VisibleFiles, source: Source, offset: int, qualifiers: list[str], name: str
) -> list[Binding]:
    """A macro's names are looked up where it is used, so any local variable may be the one."""
    macro = source.macro_at(offset)
    if macro and re.search(rf"\w[\s*&]+{re.escape(name)}\s*[=({{;]", macro.text):
        return []
    if any(_is_ever_local(other, name) for other in files.mentioning(name)):
        return []
    return _outside_functions(files, (), qualifiers, name)


@per_source
def _is_ever_local(source: Source, name: str) -> bool:
    for at in source.occurrences(name):
        function = source.function_at(at.start)
        if function and _locals(source, function, at.end, name):
            return True
        if _template_parameter(source, function, at.end, name):
            return True
    return False


def _locals(source: Source, function: Function, offset: int, name: str) -> list[Binding]:
    found = []
    declared = _declared_in(source, function.body, name) if function.body else []
    count = bisect_left(declared, offset, key=lambda binding: binding.declaration.at.start)
    for index in islice(range(count - 1, -1, -1), _MOST_LOCALS):
        binding = declared[index]
        at = binding.declaration.at.start
        if binding.reach and offset <= binding.reach.end and not is_excluded(source, at, offset):
            found.append(binding)
            if not is_conditional(source, at, offset):
                return found
    if count > _MOST_LOCALS:
        return [Binding(source, Declaration(name, Span(offset, offset)))]
    if name in source.code_without_directives[function.parameters.start : function.parameters.end]:
        parameters = parameters_of(source, function.parameters)
        found += [Binding(source, p, is_parameter=True) for p in parameters if p.name == name]
    return found


@per_source
def parameters_of(source: Source, inside: Span) -> list[Declaration]:
    return parse_parameters(statement_brackets(source), inside)


def functions_named(source: Source, name: str) -> list[Function]:
    return source.functions_by_name.get(name, [])


@per_source
def definitions_in(source: Source, name: str) -> list[tuple[Source, Function]]:
    return [(source, function) for function in functions_named(source, name) if function.body]


@per_source
def _declared_in(source: Source, body: Span, name: str) -> list[Binding]:
    found = (
        declaration_at(source, at) for at in words_in(source.code_without_directives, name, body)
    )
    return [
        Binding(source, declaration, Span(declaration.at.end, reach_of(source, declaration, body)))
        for declaration in found
        if declaration
    ]


def _template_parameter(
    source: Source, function: Function | None, offset: int, name: str
) -> Declaration | None:
    if "template" not in source.names:
        return None
    brackets = statement_brackets(source)
    classes = [region for region in source.regions_at(offset) if region.kind != "namespace"]
    starts = [function.span.start if function else statement_start(brackets, offset)]
    starts += [statement_start(brackets, region.body.start) for region in reversed(classes)]
    for start in starts:
        while head := template_head(brackets, after_labels(brackets.code, start)):
            for parameter in parameters_of(source, head):
                if parameter.name == name:
                    return parameter
            start = head.end + 1
    return None


def _enclosing_names(source: Source, function: Function | None, offset: int) -> tuple[str, ...]:
    if not function:
        return tuple(region.name for region in source.regions_at(offset) if region.name)
    head = source.code_without_directives[function.span.start : function.name_span.start].rstrip()
    owners = re.search(r"(?:\w+\s*(?:<[^<>]*>\s*)?::\s*)+$", head[-200:] * head.endswith("::"))
    return (
        *function.scope,
        *re.findall(r"(\w+)\s*(?:<[^<>]*>\s*)?::", owners[0] if owners else ""),
    )


def _outside_functions(
    files: VisibleFiles, around: tuple[str, ...], qualifiers: list[str], name: str
) -> list[Binding]:
    found = files.gather(name, lambda source: _globals(source, name))
    if len(found) > MOST_NAMESAKES:
        return []
    if qualifiers:
        wanted = tuple(filter(None, qualifiers))
        return [m for home, m in found if (home[-len(wanted) :] if wanted else home) == wanted]
    enclosing = [(home, binding) for home, binding in found if home == around[: len(home)]]
    depth = max((len(home) for home, _ in enclosing), default=0)
    nearest = [binding for home, binding in enclosing if len(home) == depth]
    if not around or not nearest or not nearest[0].is_member:
        # A base class or a using-directive may bring in another of that name.
        others = (m for home, m in found if home != around[: len(home)])
        nearest += [m for m in others if (around if m.is_member else not nearest)]
    return nearest


@per_source
def _globals(source: Source, name: str) -> list[tuple[tuple[str, ...], Binding]]:
    """The declarations outside functions, each with the namespaces and classes around it."""
    found = []
    for at in source.occurrences(name):
        function = source.function_at(at.start)
        if function and (function.body or function.name_span != at):
            continue
        declaration = declaration_at(source, at)
        if declaration and not is_excluded(source, at.start):
            regions = source.regions_at(at.start)
            is_member = bool(regions) and regions[-1].kind not in ("namespace", "extern")
            home = tuple(region.name for region in regions if region.name or is_member)
            found.append((home, Binding(source, declaration, is_member=is_member)))
    return found
