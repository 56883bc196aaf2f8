"""Integer arithmetic, logic, shifts and bit fields."""

from collections.abc import Callable

from porter.emulate.nvidia.instructions.registry import rule
from porter.emulate.nvidia.ptx import size_of
from porter.emulate.nvidia.step import Step, cpp_type

LOGIC = {"and": "&", "or": "|", "xor": "^"}
# The bytes that each mode of prmt takes, for a selector of 3, 2, 1 and 0.
_PERMUTATIONS = {
    "f4e": "0x6543543243213210",
    "b4e": "0x0123701267015670",
    "rc8": "0x3333222211110000",
    "ecl": "0x3333322232113210",
    "ecr": "0x3210221011100000",
    "rc16": "0x3232101032321010",
}


def _signed(type_: str) -> str:
    return "true" if type_.startswith("s") else "false"


def _unsigned(type_: str) -> str:
    return f"u{8 * size_of(type_)}"


def _each_half(step: Step, operate: Callable[[str, str], str]) -> str:
    """On the whole of two operands or, for a packed type, on each of their halves."""
    a, b = step.sources()
    if not step.type.endswith("x2"):
        return operate(a, b)
    half = step.type[:-2]
    low, high = (operate(f"{half}({a} >> {n})", f"{half}({b} >> {n})") for n in (0, 16))
    return f"u16({low}) | u32({high}) << 16"


def _with_carry(step: Step, name: str, a: str, b: str) -> str:
    carry, type_ = step.context.carry, _unsigned(step.type)
    given = carry if step.opcode.endswith("c") else str(int(name == "sub"))
    result = carry if step.take("cc") else "unused"
    return step.write(f"{name}_carry<{type_}>({a}, {b}, {given}, {result})")


@rule("add sub addc subc", floats=False)
def _add(step: Step) -> str:
    name = step.opcode[:3]
    sign = "+" if name == "add" else "-"
    if step.opcode != name or "cc" in step.modifiers:
        return _with_carry(step, name, *step.sources())
    if step.take("sat"):
        return step.write(_each_half(step, lambda a, b: f"clamp<s32>(s64({a}) {sign} {b})"))
    return step.write(_each_half(step, lambda a, b: f"{a} {sign} {b}"))


@rule("mul mad madc mul24 mad24", floats=False)
def _multiply(step: Step) -> str:
    a, b, type_ = step.read(1), step.read(2), step.type
    part = step.take("lo", "hi", "wide")
    if step.opcode.endswith("24"):
        a, b = (f"field({value}, 0, 24, {_signed(type_)})" for value in (a, b))
        product = f"{type_}({a} * {b} >> {16 if part == 'hi' else 0})"
    elif part == "wide":
        type_ = f"{type_[0]}{16 * size_of(type_)}"
        product = f"{type_}({a}) * {type_}({b})"
    else:
        product = f"high_product({a}, {b})" if part == "hi" else f"{a} * {b}"
    if step.opcode.startswith("mul"):
        return step.write(product, type_)
    addend = step.read(3, type_)
    if step.opcode == "madc" or "cc" in step.modifiers:
        return _with_carry(step, "add", product, addend)
    if step.take("sat"):
        return step.write(f"clamp<s32>(s64({product}) + {addend})")
    return step.write(f"{product} + {addend}", type_)


@rule("div rem", floats=False)
def _divide(step: Step) -> str:
    a, b = step.sources()
    return step.write(f"{'quotient' if step.opcode == 'div' else 'remainder'}({a}, {b})")


@rule("sad", floats=False)
def _sum_of_differences(step: Step) -> str:
    a, b, c = step.sources()
    return step.write(f"distance({a}, {b}) + {c}")


@rule("abs neg not cnot", floats=False)
def _unary(step: Step) -> str:
    (a,) = step.sources()
    inverse = f"!{a}" if step.type == "pred" else f"~{a}"
    forms = {"abs": f"{a} < 0 ? -{a} : {a}", "neg": f"-{a}", "not": inverse, "cnot": f"!{a}"}
    return step.write(forms[step.opcode])


@rule("min max", floats=False)
def _extreme(step: Step) -> str:
    name = "least" if step.opcode == "min" else "greatest"
    if step.take("relu"):
        return step.write(_each_half(step, lambda a, b: f"greatest<s32>({name}({a}, {b}), 0)"))
    return step.write(_each_half(step, lambda a, b: f"{name}({a}, {b})"))


@rule("dp4a dp2a")
def _dot_product(step: Step) -> str:
    first, second = step.types
    a, b, c = step.sources("u32")
    count = 4 if step.opcode == "dp4a" else 2
    bits, start = 32 // count, 16 if step.take("lo", "hi") == "hi" else 0
    terms = (
        f"field({a}, {i * bits}, {bits}, {_signed(first)})"
        f" * field({b}, {start + 8 * i}, 8, {_signed(second)})"
        for i in range(count)
    )
    return step.write(" + ".join([*terms, c]), "u32")


@rule("and or xor")
def _logic(step: Step) -> str:
    a, b = step.sources()
    return step.write(f"{a} {LOGIC[step.opcode]} {b}")


@rule("shl shr")
def _shift(step: Step) -> str:
    return step.write(f"{step.opcode}({step.read(1)}, {step.read(2, 'u32')})")


@rule("shf")
def _funnel_shift(step: Step) -> str:
    left, clamps = step.take("l", "r") == "l", step.take("clamp", "wrap") == "clamp"
    return step.write(f"shf({', '.join(step.sources())}, {int(left)}, {int(clamps)})")


@rule("popc clz bfind")
def _count(step: Step) -> str:
    (a,) = step.sources()
    if step.opcode == "bfind":
        return step.write(f"bfind({a}, {step.flag('shiftamt')})", "u32")
    return step.write(f"clz({a})" if step.opcode == "clz" else f"__builtin_popcountll({a})", "u32")


@rule("brev fns lop3")
def _same_types(step: Step) -> str:
    return step.write(f"{step.opcode}({', '.join(step.sources())})")


@rule("bfe bfi")
def _bit_field(step: Step) -> str:
    *values, position, length = step.operands[1:]
    arguments = [*map(step.read, values), step.read(position, "u32"), step.read(length, "u32")]
    return step.write(f"{step.opcode}<{cpp_type(step.type)}>({', '.join(arguments)})")


@rule("szext bmsk")
def _mask(step: Step) -> str:
    clamps = step.take("clamp", "wrap") == "clamp"
    return step.write(f"{step.opcode}({step.read(1)}, {step.read(2, 'u32')}, {int(clamps)})")


@rule("prmt")
def _permute(step: Step) -> str:
    a, b, selectors = step.sources()
    if mode := step.take(*_PERMUTATIONS):
        selectors = f"{_PERMUTATIONS[mode]} >> 16 * ({selectors} & 3)"
    return step.write(f"prmt({a}, {b}, {selectors})")
