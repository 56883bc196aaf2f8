"""`Traits<T>::get<N>()`: nvcc guesses that `get` is a template, and clang must be told."""

import re
from collections.abc import Iterator

from porter.model import Change, Outcome, Span, insertion
from porter.rules import rule
from porter.syntax.operands import operand_before
from porter.unit import Unit

_MEMBER_CALL = re.compile(r"(?:::|\.|->)(\w++)<[^;(){}]{1,200}>\s*\(")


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
        owner = operand_before(source, match.start())
        if owner and source.call_at(name) and unit.semantic.is_dependent(owner):
            reason = "clang needs `template` before a member template of a dependent type."
            yield Change(name, reason, [insertion(name.start, "template ")]).for_both()
