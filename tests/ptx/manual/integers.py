"""Integers, bits, comparison and selection."""

import operator

from tests.ptx.manual.base import (
    LOGIC,
    as_type,
    bit,
    clamp,
    elements,
    from_bits,
    holds,
    model,
    number,
)


def with_carry(op, total):
    return (total, not 0 <= total < 2**op.bits) if "cc" in op else total


@model("add sub addc subc", "T T T")
def _(op, a, b, carry=0):
    if "sat" in op:
        return clamp(a + b if op.name == "add" else a - b, "s32")
    a, b = a % 2**op.bits, b % 2**op.bits
    if op.name.startswith("sub"):
        # Against the manual, the flag means "no borrow": nvcc's own 128-bit division counts on it.
        b, carry = 2**op.bits - 1 - b, carry if op.name == "subc" else 1
    return with_carry(op, a + b + carry)


@model("mul", lambda op: "W T T" if "wide" in op else "T T T")
@model("mad madc", lambda op: "W T T W" if "wide" in op else "T T T T")
def _(op, a, b, c=0, carry=0):
    product = a * b >> op.bits if "hi" in op else a * b
    if "sat" in op or "wide" in op:
        return clamp(product + c, "s32") if "sat" in op else product + c
    return with_carry(op, product % 2**op.bits + c % 2**op.bits + carry)


@model("mul24", "T T T")
@model("mad24", "T T T T")
def _(op, a, b, c=0):
    a, b = (as_type(x, op.types[0][0] + "24") for x in (a, b))
    return (a * b >> (16 if "hi" in op else 0)) + c


@model("div rem", "T T T")
def _(op, a, b):
    if b == 0:
        return None
    whole = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return whole if op.name == "div" else a - whole * b


model("sad", "T T T T")(lambda op, a, b, c: c + abs(a - b))
model("abs", "T T")(lambda op, a: abs(a))
model("neg", "T T")(lambda op, a: -a)
model("and or xor", "T T T")(lambda op, a, b: LOGIC[op.name](a, b))
model("not", "T T")(lambda op, a: ~a)
model("cnot", "T T")(lambda op, a: a == 0)
model("shl", "T T u32")(lambda op, a, b: a << min(b, op.bits))
model("shr", "T T u32")(lambda op, a, b: a >> min(b, op.bits))
model("popc", "u32 T")(lambda op, a: a.bit_count())
model("clz", "u32 T")(lambda op, a: op.bits - a.bit_length())
model("brev", "T T")(lambda op, a: int(f"{a:0{op.bits}b}"[::-1], 2))


@model("min max", "T T T")
def _(op, a, b):
    result = {"min": min, "max": max}[op.name](a, b)
    return max(result, 0) if "relu" in op else result


@model("dp4a dp2a", "u32 T U u32")
def _(op, a, b, c):
    left = elements(a, op.types[0][0], 8 if op.name == "dp4a" else 16)
    right = elements(b, op.types[1][0], 8)[2 if "hi" in op else 0 :]
    return c + sum(map(operator.mul, left, right))


@model("lop3", "T T T T n8")
def _(op, a, b, c, table):
    return from_bits(bit(table, 4 * bit(a, i) + 2 * bit(b, i) + bit(c, i)) for i in range(32))


@model("shf", "T T T u32")
def _(op, a, b, c):
    n = min(c, 32) if "clamp" in op else c & 31
    return b << n | a >> (32 - n) if "l" in op else b << (32 - n) | a >> n


@model("bfind", "u32 T")
def _(op, a):
    place = (~a if a < 0 else a).bit_length() - 1
    return op.bits - 1 - place if "shiftamt" in op and place >= 0 else place


@model("fns", "T T u5 s3")
def _(op, mask, base, offset):
    places = range(base, 32) if offset > 0 else range(base, -1, -1) if offset else [base]
    found = [place for place in places if bit(mask, place)][max(0, abs(offset) - 1) :]
    return found[0] if found else -1


@model("bfe", "T T u32 u32")
def _(op, a, b, c):
    top, start, length = op.bits - 1, b & 255, c & 255
    sign = bit(a, min(start + length - 1, top)) if op.types[0][0] == "s" and length else 0
    return from_bits(
        bit(a, start + i) if i < length and start + i <= top else sign for i in range(op.bits)
    )


@model("bfi", "T T T u32 u32")
def _(op, a, b, c, d):
    start, length = c & 255, d & 255
    return from_bits(
        bit(a, i - start) if start <= i < start + length else bit(b, i) for i in range(op.bits)
    )


@model("szext", "T T u32")
def _(op, a, b):
    if "clamp" in op and b >= 32:
        return a
    return as_type(a, f"{op.types[0][0]}{b & 31}") if b & 31 else 0


@model("bmsk", "T u32 u32")
def _(op, a, b):
    a, b = (a, b) if "clamp" in op else (a & 31, b & 31)
    return from_bits(a <= i < a + b for i in range(32))


PERMUTATIONS = {
    "f4e": "3210 4321 5432 6543",
    "b4e": "5670 6701 7012 0123",
    "rc8": "0000 1111 2222 3333",
    "ecl": "3210 3211 3222 3333",
    "ecr": "0000 1110 2210 3210",
    "rc16": "1010 3232 1010 3232",
}


@model("prmt", "T T T T")
def _(op, a, b, c):
    source = (b << 32 | a).to_bytes(8, "little")
    digits = op.pick(PERMUTATIONS).split()[c & 3] if op.modifiers else f"{c & 0xFFFF:04x}"
    picks = [int(digit, 16) for digit in digits]
    return int.from_bytes(bytes(source[p] if p < 8 else 255 * bit(source[p - 8], 7) for p in picks))


# Comparison and selection, which keep a float's bits


@model("setp", lambda op: "pred T T" + " pred" * bool(op.pick(LOGIC)))
@model("set", lambda op: "T U U" + " pred" * bool(op.pick(LOGIC)))
def _(op, a, b, c=True):
    result = holds(op, number(op, a, op.types[-1]), number(op, b, op.types[-1]))
    join = op.pick(LOGIC) or operator.and_
    if op.name == "setp":
        return join(result, c), join(not result, c)
    return join(result, c) * (0x3F800000 if op.types[0] == "f32" else -1)


model("mov", "T T")(lambda op, a: a)
model("selp", "T T T pred")(lambda op, a, b, c: a if c else b)
model("slct", "T T T U")(lambda op, a, b, c: a if number(op, c, op.types[1]) >= 0 else b)
