"""The type of what a value goes to: a variable, an assignment's target, a result, a parameter."""

import re
from bisect import bisect_right

from porter.caches import per_source
from porter.model import Span
from porter.semantic.bindings import Binding, binding_at, macro_bodies
from porter.semantic.declarations import Declaration
from porter.semantic.expression_types import ExpressionTypes
from porter.semantic.names import MOST_NAMESAKES
from porter.semantic.places import Place
from porter.semantic.signatures import parameters_of
from porter.semantic.types import UNKNOWN, Types, any_of
from porter.syntax.intervals import Intervals
from porter.syntax.lexed import Call
from porter.syntax.operands import call_around, operand_before, owner_of
from porter.syntax.source import Source
from porter.syntax.statements import statement_start

_LAMBDA = re.compile(r"\]\s*(?:__\w+\s*)*(?:\([^;{}]*\)[\w\s]*(?:->([^;{}]*))?)?\{")
_LAMBDA_START = re.compile(r"\s*=\s*\[[^\[\];]*\]\s*(?:__\w+\s*)*")
_TYPE = re.compile(r"[\w\s:<>\[\]]+")
_LONGEST_TYPE = 200
# The standard containers' functions, each with the position of the argument that is an element.
_TAKES_ELEMENT = {"push_back": 0, "push_front": 0, "push": 0, "fill": 0, "resize": 1, "assign": 1}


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
        if source.follows(offset, "++", "--"):
            offset = source.skip_space_back(offset) - 2
        operand = operand_before(source, offset)
        if not operand:
            return (UNKNOWN,)
        name = source.code_of(operand).partition("[")[0].rstrip()
        # In a macro, the name that is declared may be one of its parameters.
        home = macro_bodies(source) if source.macro_at(offset) else source
        if binding := binding_at(home, Span(operand.start, operand.start + len(name))):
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
        keyword, _, converted = function.name.partition(" ")
        if keyword == "operator" and converted[:1].isalpha():
            return self.lookup.named(converted, place)
        binding = binding_at(source, function.name_span)
        return self.lookup.declared(binding, place) if binding else (UNKNOWN,)

    def _passed(self, value: int) -> Types:
        source, lookup, place = self.source, self.lookup, Place(self.source, value)
        call = call_around(source, value) or _launch_around(source, value)
        if not call:
            return (UNKNOWN,)
        name = source.code_of(call.name)
        position = bisect_right(call.arguments, value, key=lambda argument: argument.end)
        if owner := owner_of(source, call.name):
            holders = self.expressions.of(source.code_of(owner), place)
            if source.follows(call.name.start, "->"):
                holders = any_of(map(lookup.element, holders))
            if _TAKES_ELEMENT.get(name) == position and not any(each.record for each in holders):
                return any_of(map(lookup.element, holders))
            found = [member for holder in holders for member in lookup.members(holder, name)]
        else:
            written = source.code_of(operand_before(source, call.name.end) or call.name)
            found = [(binding, place) for binding in lookup.names.lookup(written, source, value)]
            if not any(binding.kind == "function" for binding, _ in found):
                made = self._made_by(call)
                if all(each.is_sequence for each in made) and len(call.arguments) <= 2:
                    # `std::vector<T>(list)`, or `std::vector<T>(count, value)`.
                    elements = any_of(map(lookup.element, made)) if position else (UNKNOWN,)
                    return made if len(call.arguments) == 1 else elements
                found += [member for each in made for member in lookup.members(each, each.name)]
        if len(found) > MOST_NAMESAKES:
            return (UNKNOWN,)
        types = []
        for binding, inside in found:
            parameters = _parameters(binding)
            if len(parameters) >= len(call.arguments) > position:
                taken = parameters[position]
                types.append(
                    lookup.of_declaration(taken, inside.moved(binding.source, taken.at.start))
                )
        return any_of(types)

    def _made_by(self, call: Call) -> Types:
        """The type in `Shape(1, 2)` or `Shape s(1, 2)`."""
        source, place = self.source, Place(self.source, call.name.start)
        if declared := binding_at(source, call.name):
            return self.lookup.declared(declared, place)
        callee = operand_before(source, call.inside.start - 1) or call.name
        return self.lookup.named(source.code_of(callee), place)


def _parameters(callee: Binding) -> list[Declaration]:
    """Those of a function, or of the lambda that a variable is initialised with."""
    source = callee.source
    if function := callee.function:
        return parameters_of(source, function.parameters)
    opening = _LAMBDA_START.match(source.code, callee.at.end)
    inside = opening and source.parenthesised(opening.end())
    return parameters_of(source, inside) if inside else []


def _launch_around(source: Source, offset: int) -> Call | None:
    """The launch in whose arguments `offset` stands, as a call of its kernel."""
    return _launches(source).get(statement_start(source.brackets, offset))


@per_source
def _launches(source: Source) -> dict[int, Call]:
    found = {}
    for launch in source.launches.whole:
        if launch.kernel and (inside := launch.arguments):
            length = len(source.code_of(launch.kernel).partition("<")[0].rstrip())
            end = launch.kernel.start + length
            name = Span(end - len(source.word_before(end)), end)
            found[inside.start] = Call(name, launch.span, inside, source.brackets.split(inside))
    return found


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


def lambda_bodies(source: Source) -> list[Span]:
    """Outside macros. An array's braced list may be among them."""
    brackets = source.statement_brackets
    openings = (match.end() - 1 for match in _LAMBDA.finditer(brackets.code))
    return [Span(at, end + 1) for at in openings if (end := brackets.closing(at))]


@per_source
def _lambda_results(source: Source, body: Span) -> Intervals[str]:
    """For the body of each lambda, its result's type; empty if that is not written."""
    brackets = source.statement_brackets
    found = ((match.end() - 1, match[1] or "") for match in _LAMBDA.finditer(brackets.code, *body))
    return Intervals((Span(at, brackets.closing(at) or body.end), result) for at, result in found)
