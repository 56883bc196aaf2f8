"""The type of what a value goes to: a variable, an assignment's target, a result, a parameter."""

import re
from bisect import bisect_right

from porter.caches import per_source
from porter.model import Span
from porter.semantic.bindings import binding_at
from porter.semantic.expression_types import ExpressionTypes
from porter.semantic.names import MOST_NAMESAKES
from porter.semantic.places import Place
from porter.semantic.signatures import parameters_of
from porter.semantic.types import UNKNOWN, Types, any_of
from porter.syntax.intervals import Intervals
from porter.syntax.lexed import Call
from porter.syntax.operands import call_around, operand_before, owner_of
from porter.syntax.source import Source

_LAMBDA = re.compile(r"\]\s*(?:__\w+\s*)*(?:\([^;{}]*\)[\w\s]*(?:->([^;{}]*))?)?\{")
_TYPE = re.compile(r"[\w\s:<>\[\]]+")
_LONGEST_TYPE = 200
_APPENDS = frozenset({"push_back", "push_front", "push"})


class Destinations:
    def __init__(self, source: Source, expressions: ExpressionTypes) -> None:
        self.source, self.expressions, self.lookup = source, expressions, expressions.lookup

    def of(self, value: int) -> Types:
        """For the value, or the braced list, that starts at an offset."""
        source, place = self.source, Place(self.source, value)
        if source.follows(value, ")"):
            cast = compound_literal(source, value)
            return self.lookup.named(source.code_of(cast), place) if cast else (UNKNOWN,)
        if source.word_before(value) == "return":
            return self._returned(value)
        if source.follows(value, "(", ","):
            return self._passed(value)
        if source.follows(value, "="):
            return self.before(source.skip_space_back(value) - 1)
        operand = operand_before(source, value)
        if not operand or source.follows(operand.start, "->"):
            return (UNKNOWN,)
        written = source.code_of(operand)
        found = self.lookup.names.lookup(written.partition("[")[0], source, value)
        if found and all(binding.kind == "variable" for binding in found):
            return self.before(value)
        return self.lookup.named(written, place)

    def before(self, offset: int) -> Types:
        """Of the declarator or the operand that ends before an offset."""
        source, place = self.source, Place(self.source, offset)
        operand = operand_before(source, offset)
        if not operand:
            return (UNKNOWN,)
        name = source.code_of(operand).partition("[")[0].rstrip()
        if binding := binding_at(source, Span(operand.start, operand.start + len(name))):
            return self.lookup.declared(binding, place)
        if "::" in name and not source.function_at(offset):  # a static member's definition
            return self.expressions.of(name, place)
        start = _with_prefixes(source, operand.start)
        return self.expressions.of(source.code[start : operand.end], place)

    def _returned(self, value: int) -> Types:
        source, place = self.source, Place(self.source, value)
        function = source.function_at(value)
        if not function or not function.body or source.directive_at(value):
            return (UNKNOWN,)
        if results := _lambda_results(source, function.body).around(value):
            return self.lookup.named(results[-1], place)
        binding = binding_at(source, function.name_span)
        return self.lookup.declared(binding, place) if binding else (UNKNOWN,)

    def _passed(self, value: int) -> Types:
        source, lookup, place = self.source, self.lookup, Place(self.source, value)
        call = call_around(source, value)
        if not call:
            return (UNKNOWN,)
        name = source.code_of(call.name)
        if len(call.arguments) == 1 and (made := self._container_made_by(call)):
            return made
        if owner := owner_of(source, call.name):
            holders = self.expressions.of(source.code_of(owner), place)
            if source.follows(call.name.start, "->"):
                holders = any_of(map(lookup.element, holders))
            if name in _APPENDS and not any(holder.record for holder in holders):
                return any_of(map(lookup.element, holders))
            found = [member for holder in holders for member in lookup.members(holder, name)]
        else:
            written = source.code_of(operand_before(source, call.name.end) or call.name)
            found = [(binding, place) for binding in lookup.names.lookup(written, source, value)]
        if len(found) > MOST_NAMESAKES:
            return (UNKNOWN,)
        position = bisect_right(call.arguments, value, key=lambda argument: argument.end)
        types = []
        for binding, inside in found:
            function = binding.function
            parameters = parameters_of(binding.source, function.parameters) if function else []
            if len(parameters) >= len(call.arguments) > position:
                taken = parameters[position]
                types.append(
                    lookup.of_declaration(taken, inside.moved(binding.source, taken.at.start))
                )
        return any_of(types)

    def _container_made_by(self, call: Call) -> Types:
        """That of `std::vector<int>({1, 2})` or `std::vector<int> v({1, 2})`; else empty."""
        source, place = self.source, Place(self.source, call.name.start)
        if declared := binding_at(source, call.name):
            types = self.lookup.declared(declared, place)
        else:
            callee = operand_before(source, call.inside.start - 1) or call.name
            types = self.lookup.named(source.code_of(callee), place)
        return types if all(each.is_sequence for each in types) else ()


def compound_literal(source: Source, brace: int) -> Span | None:
    """The type in `(float4){0}`."""
    close = source.skip_space_back(brace) - 1
    opener = source.code.rfind("(", max(0, close - _LONGEST_TYPE), close)
    if opener < 0 or not _TYPE.fullmatch(source.code, opener + 1, close):
        return None
    macro = source.macro_at(opener)
    if macro and macro.body.start == opener:
        return Span(opener + 1, close)
    is_call = source.follows(opener, "]", ")", ">") or source.word_before(opener) not in (
        "",
        "return",
    )
    return None if is_call else Span(opener + 1, close)


def _with_prefixes(source: Source, start: int) -> int:
    """Where `*(float4*)&v` starts, given its `v`. Only a `*` makes such a chain an operand."""
    first = at = start
    while True:
        at = source.skip_space_back(at)
        if source.follows(at, "*", "&"):
            at -= 1
            first = at if source.code[at] == "*" else first
        elif source.follows(at, ")") and source.follows(at - 1, "*"):
            at = source.brackets.opening(at - 1) or 0
        else:
            return first


@per_source
def _lambda_results(source: Source, body: Span) -> Intervals[str]:
    """For the body of each lambda, its result's type; empty if that is not written."""
    brackets = source.statement_brackets
    found = ((match.end() - 1, match[1] or "") for match in _LAMBDA.finditer(brackets.code, *body))
    return Intervals((Span(at, brackets.closing(at) or body.end), result) for at, result in found)
