"""Comparisons and selections."""

from porter.emulate.nvidia.instructions.floats import lanes_of
from porter.emulate.nvidia.instructions.integers import LOGIC
from porter.emulate.nvidia.instructions.registry import rule
from porter.emulate.nvidia.step import Step, is_float

_ORDERED = {"eq": "==", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNSIGNED = {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
_RELATIONS = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in (_ORDERED | _UNSIGNED).items()},
    "ne": "{0} < {1} || {0} > {1}",
    "equ": "!({0} < {1} || {0} > {1})",
    "neu": "{0} != {1}",
    "ltu": "!({0} >= {1})",
    "leu": "!({0} > {1})",
    "gtu": "!({0} <= {1})",
    "geu": "!({0} < {1})",
    "num": "!__builtin_isunordered({0}, {1})",
    "nan": "__builtin_isunordered({0}, {1})",
}
_TRUE = {"f32": "0x3f800000", "f16": "0x3c00", "bf16": "0x3f80"}


def _outcomes(step: Step, with_opposite: bool) -> list[str]:
    """For a packed type, of each half. Otherwise the relation, and perhaps its opposite."""
    name, flush = step.take(*_RELATIONS), step.take("ftz")
    sides = [lanes_of(step.read(place), step.type) for place in (1, 2)]
    if is_float(step.type):
        widen = "" if step.type in ("f32", "f64") else "widen"
        sides = [[f"{widen}({flush}({value}))" for value in side] for side in sides]
    elif name == "ne":
        name = "neu"
    outcomes = [f"({_RELATIONS[name].format(a, b)})" for a, b in zip(*sides, strict=True)]
    if with_opposite and len(outcomes) == 1:
        outcomes.append(f"!{outcomes[0]}")
    if logic := step.take(*LOGIC):
        outcomes = [f"({outcome} {LOGIC[logic]} {step.read(3, 'pred')})" for outcome in outcomes]
    return outcomes


@rule("setp")
def _set_predicate(step: Step) -> str:
    targets = step.operands[0].items
    outcomes = _outcomes(step, with_opposite=bool(targets))
    if not targets:
        return step.write(outcomes[0], "pred")
    writes = (step.write(name, "pred", t) for name, t in zip("pq", targets, strict=True))
    return f"{{ const bool p = {outcomes[0]}, q = {outcomes[1]}; {' '.join(writes)} }}"


@rule("set")
def _set(step: Step) -> str:
    outcomes = _outcomes(step, with_opposite=False)
    true = _TRUE.get(step.types[0].removesuffix("x2"), "0xffffu" if outcomes[1:] else "~0u")
    parts = (f"({outcome} ? {true} : 0) << {16 * i}" for i, outcome in enumerate(outcomes))
    return step.write(" | ".join(parts), "u32")


@rule("selp")
def _select(step: Step) -> str:
    return step.write(f"{step.read(3, 'pred')} ? {step.read(1)} : {step.read(2)}")


@rule("slct")
def _select_by_sign(step: Step) -> str:
    type_ = step.types[0]
    test = f"{step.take('ftz')}({step.read(3)}) >= 0"
    return step.write(f"{test} ? {step.read(1, type_)} : {step.read(2, type_)}", type_)
