"""Code that depends on the values of enumerators, where HIP's are other numbers."""

import re
from collections.abc import Iterator
from functools import cache

from porter.model import FindingKind, Outcome, Span
from porter.rules import rule
from porter.tables.generated import MERGED_ENUMS, RENUMBERED_ENUMS
from porter.unit import Unit

ENUM_VALUE = FindingKind(
    "enum-value",
    "warning",
    "The code depends on an enumerator's value, which is another in HIP.",
    "Some of HIP's enums are numbered differently, and some have one value where CUDA has several."
    " The port compiles, and may pick the wrong operation or branch.",
    "Name the enumerators rather than casting numbers. Keep a flag of your own rather than"
    " comparing with a value that HIP merges.",
    "cublasOperation_t operation = (cublasOperation_t)transposed;",
)

_COMPARISONS = ("==", "!=", "<=", ">=")
_OPERAND = re.compile(r"[\s(]*(-?\w+)")
# Statuses are cast from each other, and from 0, which means success in both.
_STATUS = re.compile(r"(?i)error|status|result")


@cache
def _renumbered() -> dict[str, str]:
    return {row.type: row.example for row in RENUMBERED_ENUMS if not _STATUS.search(row.type)}


@cache
def _merged() -> dict[str, str]:
    return {row.cuda: row.merged_with for row in MERGED_ENUMS}


@rule(*_renumbered())
def casts_from_numbers(unit: Unit) -> Iterator[Outcome]:
    for name in sorted(unit.source.names.intersection(_renumbered())):
        for at in unit.uses(name):
            operand = _cast_operand(unit, at)
            if operand and operand not in unit.tables.names:
                message = (
                    f"a number cast to `{name}` may mean something else in HIP, where"
                    f" {_renumbered()[name]}; name the enumerators instead"
                )
                yield ENUM_VALUE.at(at, message)


def _cast_operand(unit: Unit, at: Span) -> str | None:
    source = unit.source
    before = source.skip_space_back(at.start) - 1
    if source.precedes(at.end, ")") and source.follows(at.start, "("):
        is_cast = source.word_before(before) in ("", "return", "case")
    else:
        is_cast = source.precedes(at.end, ">") and source.word_before(before) == "static_cast"
    operand = _OPERAND.match(source.code, source.skip_space(at.end) + 1) if is_cast else None
    if not operand and source.precedes(at.end, "(") and source.follows(at.start, "=", "(", ","):
        operand = _OPERAND.match(source.code, at.end)
    return operand[1] if operand else None


@rule(*_merged())
def comparisons_with_merged_values(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for name in sorted(source.names.intersection(_merged())):
        for at in unit.uses(name):
            if source.follows(at.start, *_COMPARISONS) or source.precedes(at.end, *_COMPARISONS):
                message = (
                    f"`{name}` and `{_merged()[name]}` are one value in HIP, so this test cannot"
                    " tell them apart; check that it still picks the right branch"
                )
                yield ENUM_VALUE.at(at, message)
