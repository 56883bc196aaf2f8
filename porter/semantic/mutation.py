"""Whether a variable keeps the value that it starts with. In doubt, it does not."""

import re

from porter.caches import per_source
from porter.languages import is_header
from porter.model import Span
from porter.semantic.bindings import Binding
from porter.semantic.declarations import FUNDAMENTAL, Declaration
from porter.semantic.declarators import declarator_at
from porter.semantic.macros import Macros
from porter.semantic.signatures import parameters_of
from porter.syntax.source import Source
from porter.syntax.statements import statement_start

_MEMBER = r"\s*(?:\.\s*[xyz]\b\s*)?"
_ASSIGNED = re.compile(rf"{_MEMBER}(?:\)\s*)*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)")
_STANDS_ALONE = re.compile(rf"{_MEMBER}[,);}}:]")
_EXPOSED = re.compile(r"(?:\+\+|--|(?<!>)>>|(?:[^\w\s\]&]|\breturn)\s*&)[\s(]*$")
_BOUND_TO_REFERENCE = re.compile(r"&\s*\w+\s*(?:[({]|=(?:[^;]*[?:])?)\s*$")
_TAKES_VALUES = re.compile(
    r"|if|for|while|switch|return|sizeof|assert|static_cast|dim3|size_t|u?int\d*(?:_t)?|\w*printf"
    r"|f?(?:min|max|abs)f?|(?:ceil|floor|sqrt|log2?|pow)f?|[mc]alloc|mem(?:set|cpy)|to_string"
    r"|(?:cuda|hip|cublas|cufft|curand|cu)[A-Z]\w*|make_\w+\d|vector"
)
# Expansion puts spaces between all tokens, and takes `+=` and `++` for two.
_SPLIT_OPERATOR = re.compile(r"(?<=[-+*/%&|^<>]) (?=[-+=>])")
_MOST_MACRO_DEPTH = 4


def keeps_its_value(macros: Macros, binding: Binding) -> bool:
    source, declaration = binding.source, binding.declaration
    if binding.is_member and declaration.specifiers.isdisjoint(("static", "constexpr")):
        return False
    if declaration.is_constant:
        return True
    reach = binding.reach
    if not reach:
        if "static" not in declaration.specifiers or binding.is_member or is_header(source.path):
            return False
        reach = Span(declaration.at.end, len(source.code))
    name = declaration.name
    if any(_may_change(macros, source, at, 0) for at in source.occurrences_in(name, reach)):
        return False
    in_macros = macros.files.visible.gather(_in_macro_bodies, name)
    return not any(_may_change(macros, home, at, 1) for home, at in in_macros)


@per_source
def _in_macro_bodies(source: Source, name: str) -> list[tuple[Source, Span]]:
    """Where a macro's body names `name`, which is not one of its parameters."""
    places = ((at, source.macro_at(at.start)) for at in source.occurrences(name))
    return [
        (source, at)
        for at, macro in places
        if macro and macro.body.holds(at) and name not in (macro.parameters or ())
    ]


def _may_change(macros: Macros, source: Source, at: Span, depth: int) -> bool:
    code = source.code
    before = code[max(0, at.start - 80) : at.start].rstrip()
    if before.endswith((".", "->")):
        return False
    if _ASSIGNED.match(code, at.end):
        return depth > 0 or not declarator_at(source, at)
    if _EXPOSED.search(before[-24:]):
        return True
    if not before.endswith(tuple("(,={?:")) or not _STANDS_ALONE.match(code, at.end):
        return False
    if "&" in before and _BOUND_TO_REFERENCE.search(before):
        return True
    return before.endswith(("(", ",")) and _callee_may_change(macros, source, at, depth)


def _callee_may_change(macros: Macros, source: Source, at: Span, depth: int) -> bool:
    """For a variable that is a whole argument, which a reference parameter could change."""
    opener = statement_start(source.brackets, at.start) - 1
    if source.code[opener : opener + 1] != "(" or source.follows(opener, ">>>"):
        return False
    end = source.skip_space_back(opener)
    if source.code[end - 1 : end] == ">":
        end = source.skip_space_back(source.brackets.opening_angle(end - 1) or end)
    callee = source.word_before(end)
    if not callee and source.follows(end, "]"):
        return True
    call = source.call_at(Span(end - len(callee), end))
    if call and macros.files.macros(callee):
        expansion = Source(
            "", _SPLIT_OPERATOR.sub("", macros.expand(source.code_of(call.span), source, at.start))
        )
        if depth >= _MOST_MACRO_DEPTH or callee in expansion.names:
            return True
        places = expansion.occurrences(source.code_of(at))
        return any(_may_change(macros, expansion, place, depth + 1) for place in places)
    if callee in FUNDAMENTAL or _TAKES_VALUES.fullmatch(callee):
        return False
    declared_type = source.code[max(0, end - len(callee) - 80) : end - len(callee)]
    if re.search(r"\b(?:dim3|int|size_t|vector\s*<[^;]*>)\s*$", declared_type):
        return False
    position = sum(argument.end <= at.start for argument in call.arguments) if call else 0
    overloads = macros.files.gather(_parameter_lists, callee)
    taken = (each[position : position + 1] or each[-1:] for each in overloads)
    return not overloads or any(
        p.indirection == "&" and not p.is_constant for t in taken for p in t
    )


def _parameter_lists(source: Source, name: str) -> list[list[Declaration]]:
    return [parameters_of(source, f.parameters) for f in source.functions_by_name.get(name, ())]
