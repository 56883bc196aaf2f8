"""Integer results that LLVM leaves undefined, as AMD's instructions give them."""

from collections.abc import Callable

from porter.emulate.amd.emitter import Emitter, bit_width, constant, element, suffix, with_element
from porter.emulate.amd.ir import Instruction, Value

_TWO_TO_MINUS_32, _MINUS_TWO_TO_32 = "0x3DF0000000000000", "0xC1F0000000000000"


def _shift(instruction: Instruction, out: Emitter) -> Value:
    """The GPU reads only the low bits of the count, and has no shift under 16 bits."""
    value, count = instruction.pair()
    bits = bit_width(element(value.type))
    if count.text.startswith("%") and bits in (8, 16, 32, 64):
        count = out.compute(count.type, f"and {count}, {constant(count.type, max(bits, 16) - 1)}")
    return out.compute(value.type, f"{instruction.opcode} {value}, {count.text}")


def _divide(instruction: Instruction, out: Emitter) -> Value:
    """A GPU gives some value for x / 0 and INT_MIN / -1, and idle threads often compute them."""
    dividend, divisor = instruction.pair()
    type_ = dividend.type
    if divisor.text.startswith("%"):
        flags = with_element(type_, "i1")
        unsafe = out.compute(flags, f"icmp eq {divisor}, zeroinitializer")
        if instruction.opcode.startswith("s"):
            lowest = constant(type_, -(2 ** (bit_width(element(type_)) - 1)))
            least = out.compute(flags, f"icmp eq {dividend}, {lowest}")
            minus_one = out.compute(flags, f"icmp eq {divisor}, {constant(type_, -1)}")
            overflow = out.compute(flags, f"and {least}, {minus_one.text}")
            unsafe = out.compute(flags, f"or {unsafe}, {overflow.text}")
        divisor = out.compute(type_, f"select {unsafe}, {type_} {constant(type_, 1)}, {divisor}")
    return out.compute(type_, f"{instruction.opcode} {dividend}, {divisor.text}")


def _convert(instruction: Instruction, out: Emitter) -> Value:
    """The GPU clamps to 32 bits, or from a half to 16, and builds the other widths from those."""
    source, target = instruction.conversion()
    bits, signed = bit_width(element(target)), instruction.opcode == "fptosi"
    is_half = element(source.type) == "half"
    if element(source.type) == "bfloat":
        source = out.cast("fpext", source, with_element(target, "float"))
    if bits > 64:
        return out.cast(instruction.opcode, source, target)
    if bits > 32 and not is_half:
        return out.cast("trunc", _to_64_bits(source, signed, out), target)
    native = 16 if is_half and bits <= 16 else 32
    # An unsigned byte comes from the signed conversion, so a negative value wraps.
    clamped = _clamped(source, native, signed or bits < 16, out)
    return out.cast("trunc" if bits < native else "sext" if signed else "zext", clamped, target)


def _clamped(source: Value, bits: int, signed: bool, out: Emitter) -> Value:
    target = with_element(source.type, f"i{bits}")
    name = f"llvm.fpto{'s' if signed else 'u'}i.sat.{suffix(target)}.{suffix(source.type)}"
    return out.call(target, name, [source])


def _to_64_bits(source: Value, signed: bool, out: Emitter) -> Value:
    """Each half is converted alone. A signed single goes by its magnitude."""
    type_, wide = source.type, with_element(source.type, "i64")

    def apply(name: str, *arguments: Value) -> Value:
        return out.call(type_, f"llvm.{name}.{suffix(type_)}", list(arguments))

    by_magnitude = signed and element(type_) == "float"
    whole = apply("trunc", apply("fabs", source) if by_magnitude else source)
    high = apply("floor", out.compute(type_, f"fmul {whole}, {constant(type_, _TWO_TO_MINUS_32)}"))
    low = apply("fma", high, Value(type_, constant(type_, _MINUS_TWO_TO_32)), whole)
    high = out.cast("zext", _clamped(high, 32, signed and not by_magnitude, out), wide)
    low = out.cast("zext", _clamped(low, 32, False, out), wide)
    high = out.compute(wide, f"shl {high}, {constant(wide, 32)}")
    result = out.compute(wide, f"or {high}, {low.text}")
    if not by_magnitude:
        return result
    negative = out.compute(with_element(type_, "i1"), f"fcmp olt {source}, zeroinitializer")
    negated = out.compute(wide, f"sub {wide} zeroinitializer, {result.text}")
    return out.compute(wide, f"select {negative}, {negated}, {result}")


REWRITES: dict[str, Callable[[Instruction, Emitter], Value]] = {
    **dict.fromkeys(("shl", "lshr", "ashr"), _shift),
    **dict.fromkeys(("sdiv", "udiv", "srem", "urem"), _divide),
    **dict.fromkeys(("fptosi", "fptoui"), _convert),
}
