"""The "video" instructions, which compute on selected bytes or halves of their operands."""

from porter.emulate.nvidia.instructions.registry import rule
from porter.emulate.nvidia.step import Step

_OPERATIONS = {
    "vadd": "{0} + {1}",
    "vsub": "{0} - {1}",
    "vabsdiff": "distance({0}, {1})",
    "vmin": "least({0}, {1})",
    "vmax": "greatest({0}, {1})",
    "vavrg": "({0} + {1} + ({0} + {1} >= 0)) >> 1",
    "vshl": "s64(u64({0}) << {1} << 30) >> 30",  # the intermediate result has 34 bits
    "vshr": "{0} >> {1}",
}
_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_AFTERWARDS = {
    "add": "{0} + {1}",
    "min": "least<s128>({0}, {1})",
    "max": "greatest<s128>({0}, {1})",
}
_SIMD = "vadd vsub vavrg vabsdiff vmin vmax vset".split()


def _formula(step: Step) -> str:
    name = step.opcode.rstrip("24")
    if name == "vset":
        return f"s64({{0}} {_RELATIONS[step.take(*_RELATIONS)]} {{1}})"
    return _OPERATIONS[name]


def _span(selector: str) -> tuple[int, int]:
    """The position and the width that .b0 to .b3, .h0 or .h1 select."""
    bits = {"b": 8, "h": 16, "": 32}[selector[:1]]
    return int(selector[1:] or 0) * bits, bits


def _part(step: Step, place: int, type_: str) -> str:
    operand = step.operands[place]
    position, bits = _span(operand.selector)
    value = step.read(operand._replace(prefix=""), "u32")
    return f"field({value}, {position}, {bits}, {int(type_ == 's32')})"


@rule("vadd vsub vabsdiff vmin vmax vshl vshr vset")
def _scalar(step: Step) -> str:
    target = "u32" if step.opcode == "vset" else step.types[0]
    a, b = _part(step, 1, step.types[-2]), _part(step, 2, step.types[-1])
    if limit := step.take("clamp", "wrap"):
        b = f"least<s64>({b}, 32)" if limit == "clamp" else f"({b} & 31)"
    result = f"({_formula(step).format(a, b)})"
    position, bits = _span(step.operands[0].selector)
    if step.take("sat"):
        result = f"clamp_to({result}, {bits}, {int(target == 's32')})"
    if then := step.take(*_AFTERWARDS):
        result = _AFTERWARDS[then].format(result, step.read(3, target))
    elif bits < 32:
        result = f"bfi<u32>({result}, {step.read(3, 'u32')}, {position}, {bits})"
    return step.write(result, "u32")


@rule("vmad")
def _multiply_add(step: Step) -> str:
    a, b = _part(step, 1, step.types[1]), _part(step, 2, step.types[2])
    minus_a, minus_b, minus_c = (operand.prefix == "-" for operand in step.operands[1:])
    signed = "s32" in step.types[1:] or minus_a != minus_b or minus_c
    c = step.read(step.operands[3]._replace(prefix=""), "s32" if signed else "u32")
    product = f"{'-' if minus_a != minus_b else ''}s128({a}) * {b}"
    total = f"{product} {'-' if minus_c else '+'} {c} + {int(bool(step.take('po')))}"
    result = f"({total}) >> {step.take('shr7', 'shr15').removeprefix('shr') or 0}"
    return step.write(
        f"clamp_to({result}, 32, {int(signed)})" if step.take("sat") else result, "u32"
    )


@rule(" ".join(f"{name}{lanes}" for name in _SIMD for lanes in (2, 4)))
def _simd(step: Step) -> str:
    lanes = int(step.opcode[-1])
    bits, formula = 32 // lanes, _formula(step)
    both = f"{step.read(1, 'u32')} | u64({step.read(2, 'u32')}) << 32"
    saturates, accumulates = step.take("sat"), step.take("add")

    def selected(place: int, first: int) -> list[int]:
        digits = step.operands[place].selector[1:]
        return [int(digit) for digit in reversed(digits)] or list(range(first, first + lanes))

    result = step.read(3, "u32")
    for lane in selected(0, 0):
        a, b = (
            f"field({both}, {selected(place, first)[lane] * bits}, {bits}, {int(type_ == 's32')})"
            for place, first, type_ in ((1, 0, step.types[-2]), (2, lanes, step.types[-1]))
        )
        value = f"({formula.format(a, b)})"
        if saturates:
            value = f"clamp_to({value}, {bits}, {int(step.types[0] == 's32')})"
        merged = f"bfi<u32>({value}, {result}, {lane * bits}, {bits})"
        result = f"{result} + {value}" if accumulates else merged
    return step.write(result, "u32")
