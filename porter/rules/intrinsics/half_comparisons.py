"""Comparisons of halves and of pairs, for which HIP's operators give other answers."""

from collections.abc import Iterator
from functools import partial

from porter.model import Change, Outcome, Span
from porter.rules import Stage, rule
from porter.syntax.source import Source
from porter.unit import Unit

# Each piece, with the names of its type and the operators that it supplies.
_PIECES = {
    "half:compare_half": (("__half", "half", "__nv_half", "nv_half"), ("<=", ">=")),
    "half:compare_half2": (("__half2", "half2", "__nv_half2", "nv_half2"), ("<=", ">=", "!=")),
    "bf16:compare_bfloat162": (("__nv_bfloat162", "nv_bfloat162"), ("<", ">", "<=", ">=", "!=")),
}


@rule(stage=Stage.SURVEY)
def half_comparisons(unit: Unit) -> Iterator[Outcome]:
    for piece, (names, signs) in _PIECES.items():
        if unit.files.visible.holding(*names):
            is_compared = partial(_is_compared, unit.source, signs)
            for operand in unit.semantic.expressions_of(names, is_compared):
                yield Change(operand, "HIP's operator gives another answer.", needs=[piece])


def _is_compared(source: Source, signs: tuple[str, ...], operand: Span) -> bool:
    is_left = source.precedes(operand.end, *signs) and not source.precedes(operand.end, "<<", ">>")
    is_right = source.follows(operand.start, *signs)
    return is_left or (is_right and not source.follows(operand.start, "<<", ">>", "->"))
