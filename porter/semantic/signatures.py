"""The parts of a function's head."""

import re
from typing import NamedTuple

from porter.caches import per_source
from porter.model import Span
from porter.semantic.declarations import Declaration, parse_parameters, template_head
from porter.syntax.outline import Function
from porter.syntax.source import Source

_INSTANTIATION = re.compile(r"\s*(?:extern\s+)?template\b(?!\s*<)")
_LINKAGE = re.compile(r'\s*extern\s*" *"')
_AFTER_PARAMETERS = re.compile(
    r"\)\s*(const\b)?(?:[^;{=:-]*->((?:[^;{=](?!\b(?:override|final|requires)\b))*))?"
)


class Signature(NamedTuple):
    """`head` runs from the first specifier, past any `template <...>`, to the qualified name.

    `owners` are the qualifiers of that name, as `A` in `void A<T>::f()`. `result` is the code that
    holds the result's type, among the specifiers. `is_instance` is true of an explicit
    specialisation or instantiation.
    """

    head: Span
    owners: tuple[str, ...]
    result: Span
    template_parameters: list[Declaration]
    parameters: Span
    is_instance: bool
    is_const: bool


@per_source
def parameters_of(source: Source, inside: Span) -> list[Declaration]:
    """Those of a function or a template, from the inside of their brackets."""
    return parse_parameters(source.statement_brackets, inside)


@per_source
def signature_of(source: Source, function: Function) -> Signature:
    brackets, start = source.statement_brackets, function.span.start
    code = brackets.code
    template_parameters: list[Declaration] = []
    is_instance = False
    while start < function.name_span.start:
        if head := template_head(brackets, start):
            found = parameters_of(source, head)
            template_parameters += found
            is_instance, start = not found, head.end + 1
        elif prefix := _INSTANTIATION.match(code, start):
            is_instance, start = True, prefix.end()
        elif prefix := _LINKAGE.match(code, start):
            start = prefix.end()
        else:
            break
    owners, end = _owners(source, function.name_span.start)
    head = Span(min(source.skip_space(start), end), end)
    after = _AFTER_PARAMETERS.match(code, function.parameters.end, function.span.end)
    result = Span(*after.span(2)) if after and after[2] else head
    is_const = bool(after and after[1])
    return Signature(
        head, owners, result, template_parameters, function.parameters, is_instance, is_const
    )


def _owners(source: Source, start: int) -> tuple[tuple[str, ...], int]:
    """The qualifiers before `start`, and where they begin."""
    owners: list[str] = []
    while source.follows(start, "::"):
        end = source.skip_space_back(source.skip_space_back(start) - 2)
        if source.code[end - 1 : end] == ">":
            end = source.skip_space_back(source.brackets.opening_angle(end - 1) or end)
        word = source.word_before(end)
        if not word:
            break
        owners.insert(0, word)
        start = end - len(word)
    return tuple(owners), start


@per_source
def definitions_in(source: Source, name: str) -> list[tuple[Source, Function]]:
    return [(source, f) for f in source.functions_by_name.get(name, ()) if f.body]
