"""Names in templates, whose meaning nvcc guesses and clang must be told."""

import re
from collections.abc import Iterator

from porter.model import Change, Outcome, Span, insertion, replace
from porter.rules import rule
from porter.semantic.declarations import TAGS
from porter.syntax.masking import words
from porter.syntax.operands import operand_before
from porter.syntax.source import holds_pattern
from porter.unit import Unit

_STATEMENTS = {"if", "for", "while", "switch", "return", "sizeof"}
_DERIVES_FROM_TEMPLATE = r"\b(?:struct|class) \w+[^;{}()]{0,200}?[^:]:[^:;{}()][^;{}()]{0,200}<"
_MEMBER_CALL = re.compile(r"(?:::|\.|->)(\w++)<[^;(){}]{1,200}>\s*\(")


@rule("template", for_shared_headers=True)
def dependent_templates(unit: Unit) -> Iterator[Outcome]:
    """In `Traits<T>::get<N>()`, that `get` is a template."""
    source = unit.source
    for match in _MEMBER_CALL.finditer(source.code):
        name = Span(*match.span(1))
        if source.code.endswith("std", 0, match.start()) or source.directive_at(name.start):
            continue
        function = source.function_at(name.start)
        if not function or not function.body or name.start < function.body.start:
            continue
        owner = operand_before(source, match.start())
        if owner and source.call_at(name) and unit.semantic.is_dependent(owner):
            reason = "clang needs `template` before a member template of a dependent type."
            yield Change(name, reason, [insertion(name.start, "template ")]).for_both()


@rule("template")
def dependent_bases(unit: Unit) -> Iterator[Outcome]:
    """nvcc finds a method of `Base<T>` by its name alone, in device code."""
    source, semantic = unit.source, unit.semantic
    if not unit.files.visible.where(holds_pattern, _DERIVES_FROM_TEMPLATE):
        return
    for function in source.outline.functions:
        is_method = function.scope or source.follows(function.name_span.start, "::")
        if not function.body or not is_method or semantic.space(function) == "host":
            continue
        used = sorted(set(words(source.code_of(function.body))) - _STATEMENTS)
        for name in (at for word in used for at in source.occurrences_in(word, function.body)):
            is_plain = not source.is_member(name) and not source.follows(name.start, "::")
            if not is_plain or not source.precedes(name.end, "("):
                continue
            if semantic.is_inherited_from_dependent_base(name) and unit.is_free(name.start):
                reason = "clang does not look into a base that depends on a template's parameter."
                yield Change(name, reason, [insertion(name.start, "this->")]).for_both()


@rule("template", for_shared_headers=True)
def needless_templates(unit: Unit) -> Iterator[Outcome]:
    """`T::template f(x)`, with no arguments for the keyword to announce."""
    source = unit.source
    for at in source.occurrences("template"):
        if not source.follows(at.start, "::", ".", "->"):
            continue
        name, start = source.word_after(at.end), source.skip_space(at.end)
        if name and name != "operator" and source.precedes(start + len(name), "("):
            reason = "clang takes `template` only before template arguments."
            yield replace(Span(at.start, start), "", reason).for_both()


@rule("template", for_shared_headers=True)
def dependent_types(unit: Unit) -> Iterator[Outcome]:
    """`T::Value()` or `T::Value v`, where every member of that name is a type."""
    source, semantic = unit.source, unit.semantic
    for function in source.outline.functions:
        if not function.body or not source.code.startswith("template", function.span.start):
            continue
        for parameter in semantic.signature(function).template_parameters:
            for at in (
                source.occurrences_in(parameter.name, function.body) if parameter.name else ()
            ):
                if source.precedes(at.end, "::") and not source.follows(at.start, "typename", "::"):
                    yield from _as_type(unit, at)


def _as_type(unit: Unit, owner: Span) -> Iterator[Change]:
    source = unit.source
    start = source.skip_space(source.skip_space(owner.end) + len("::"))
    name = source.word_after(start)
    end = start + len(name)
    is_made = source.precedes(end, "(", "{") or source.word_after(end) not in ("", "and", "or")
    if not name or not is_made or source.word_before(owner.start) in (*TAGS, "using"):
        return
    members = [each for each in unit.semantic.declarations(name) if each.is_member]
    if members and all(each.kind == "type" for each in members) and unit.is_free(owner.start):
        reason = "clang needs `typename` before a member type of a template's parameter."
        yield Change(owner, reason, [insertion(owner.start, "typename ")]).for_both()
