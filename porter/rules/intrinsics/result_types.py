"""Intrinsics whose result is signed in CUDA and unsigned in HIP, or the other way round."""

import re
from collections.abc import Iterator

from porter.model import Change, Outcome, insertion
from porter.rules import Stage, rule
from porter.syntax.lexed import Call
from porter.syntax.source import Source
from porter.unit import Unit

_OVERLOADED = r"\b(?:min|max|abs)\s*\(|\bauto\b"
# For each: CUDA's result type, and what in a statement makes its sign matter.
_COUNT = ("int", re.compile(rf"(?<!-)-(?![->=])|{_OVERLOADED}"))
_PRODUCT = (
    "unsigned",
    re.compile(rf"/|%|(?<![-<])[<>](?!<)|\b(?:float|double|long|size_t|u?int64_t)\b|{_OVERLOADED}"),
)
_RESULTS = {"__popc": _COUNT, "__popcll": _COUNT, "__umul24": _PRODUCT}
# Sums and products that are cut to 32 bits come out the same with either sign.
_WRAPPING_SUM = re.compile(r"=(?:[\w\s+*&|^.\[\]()-]|->)*")
_NOT_WRAPPING = re.compile(rf"\b(?:float|double)\b|\d\.|\.\d|{_OVERLOADED}")


@rule(*_RESULTS, stage=Stage.LEFTOVERS)
def result_types(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for call in unit.calls(_RESULTS):
        name = source.code_of(call.name)
        result, matters = _RESULTS[name]
        statement = _statement_around(source, call)
        if (
            not matters.search(statement)
            or (_is_cut_to_32_bits(unit, call) and not _NOT_WRAPPING.search(statement))
            or source.follows(call.name.start, f"({result})", "::")
            or source.word_before(call.name.start) not in ("", "return")
        ):
            continue
        reason = f"{name} returns {result} in CUDA, and has the other sign in HIP."
        yield Change(call.name, reason, [insertion(call.name.start, f"({result})")]).for_both()


def _statement_around(source: Source, call: Call) -> str:
    """The statement, with `x` in place of the call."""
    start, end = call.span
    first, last = source.statement_at(start).start, source.statement_at(end).end
    code = source.code if source.directive_at(start) else source.code_without_directives
    return f"{code[first:start]}x{code[end:last]}"


def _is_cut_to_32_bits(unit: Unit, call: Call) -> bool:
    """Whether the call is in a sum or product that initialises the statement's one variable."""
    declared = unit.semantic.declared_in(unit.source.statement_at(call.name.start))
    if len(declared) != 1:
        return False
    variable = declared[0].declaration
    value = variable.initialiser.replace(unit.source.code_of(call.span), "x")
    types = unit.semantic.types_declared(variable)
    return bool(_WRAPPING_SUM.fullmatch(value)) and all(
        t.is_one_of(("int", "unsigned")) for t in types
    )
