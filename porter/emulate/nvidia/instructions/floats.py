"""Floating-point arithmetic, on single values and on packed pairs."""

from collections.abc import Callable

from porter.emulate.nvidia.instructions.registry import rule
from porter.emulate.nvidia.step import Step

ROUNDINGS = ("rn", "rz", "rm", "rp")
_CLASSES = {
    "finite": "__builtin_isfinite({0})",
    "infinite": "__builtin_isinf({0}) != 0",
    "number": "{0} == {0}",
    "notanumber": "{0} != {0}",
    "normal": "__builtin_isfinite({0}) && !is_subnormal({0})",  # the manual counts zero as normal
    "subnormal": "is_subnormal({0})",
}


def lanes_of(value: str, type_: str) -> list[str]:
    """The one value of a scalar type, or the two of a packed one."""
    if not type_.endswith("x2"):
        return [value]
    return [f"{type_[:-2]}{{u16({value} >> {shift})}}" for shift in (0, 16)]


def _elementwise(step: Step, operate: Callable[..., str]) -> str:
    """With .ftz before and after the operation, and then .sat or .relu."""
    flush, finish = step.take("ftz"), step.take("sat", "relu")
    lanes = zip(*(lanes_of(value, step.type) for value in step.sources()), strict=True)
    results = [f"{finish}({flush}({operate(*(f'{flush}({v})' for v in lane))}))" for lane in lanes]
    if len(results) == 1:
        return step.write(results[0])
    return step.write(f"{results[0]}.bits | u32({results[1]}.bits) << 16")


@rule("add sub mul fma mad div rcp sqrt rsqrt sin cos lg2 ex2 tanh", floats=True)
def _arithmetic(step: Step) -> str:
    name = step.opcode.replace("mad", "fma")
    if accuracy := step.take("approx", "full"):
        is_coarse = step.type == "f64" and "ftz" in step.modifiers
        cut = "upper_word" if is_coarse else ""
        return _elementwise(
            step, lambda *v: f"{cut}({name}_{accuracy}({', '.join(f'{cut}({x})' for x in v)}))"
        )
    # ptxas may fuse a product of halves that names no rounding, so a varied run varies it.
    is_open = name == "mul" and "f16" in step.type
    rounding = step.take(*ROUNDINGS) or ("kApproximate" if is_open else "rn")
    return _elementwise(step, lambda *values: f"{name}({', '.join(values)}, {rounding})")


@rule("abs neg copysign", floats=True)
def _sign(step: Step) -> str:
    return _elementwise(step, lambda *values: f"{step.opcode}({', '.join(values)})")


@rule("min max", floats=True)
def _extreme(step: Step) -> str:
    options = f"{int(step.opcode == 'max')}, {step.flag('NaN')}"
    magnitude, mixes_signs = step.take("abs"), step.take("xorsign")

    def operate(first: str, *others: str) -> str:
        result = f"{magnitude}({first})"
        for other in others:
            result = f"extreme({result}, {magnitude}({other}), {options})"
        return f"xorsign({first}, {others[0]}, {result})" if mixes_signs else result

    return _elementwise(step, operate)


@rule("testp")
def _test(step: Step) -> str:
    return step.write(_CLASSES[step.take(*_CLASSES)].format(step.read(1)), "pred")
