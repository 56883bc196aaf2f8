"""What PTX instructions compute, written from NVIDIA's manual and not from porter's tables.

A model takes an `Op` and its sources (ints, or floats for f32 and f64), and returns the bits of its
result, or a tuple of them. Its signature gives the types of the result and the sources: `T`, `U` and
`V` are the instruction's own, and `W` is twice as wide as `T`.
"""

import math
import operator
import re
from functools import partial
from typing import NamedTuple

from tests.ptx.manual_floats import FORMATS, decode, encode, fused, quotient, root

MODELS = {}


class Op(NamedTuple):
    name: str
    modifiers: tuple
    types: tuple
    selectors: tuple = ("", "", "")

    def __contains__(self, modifier):
        return modifier in self.modifiers

    @property
    def bits(self):
        return width(self.types[0])

    def pick(self, choices):
        return next((choices[word] for word in self.modifiers if word in choices), None)


def width(name):
    if name == "pred":
        return 1
    one = 8 if name[0] == "e" else int(re.search(r"\d+", name)[0])
    return one * (2 if name.endswith("x2") else 1)


def as_type(value, name):
    value %= 2 ** width(name)
    return value - (value >> (width(name) - 1) << width(name)) if name[0] == "s" else value


def clamp(value, name):
    low = -(2 ** (width(name) - 1)) if name[0] == "s" else 0
    return max(low, min(value, low + 2 ** width(name) - 1))


def is_float(name):
    return name.removesuffix("x2") in FORMATS


def model(names, signature, floats=False):
    def register(function):
        MODELS.update({(name, floats): (signature, function) for name in names.split()})
        return function

    return register


def on_halves(function, op, a, b):
    half = op._replace(types=(op.types[0][:3],))
    results = map(partial(function, half), *(elements(x, op.types[0][0], 16) for x in (a, b)))
    return sum(result % 2**16 << 16 * i for i, result in enumerate(results))


def find_model(op):
    floats = bool(op.types) and is_float(op.types[0])
    signature, function = MODELS.get((op.name, floats)) or MODELS[op.name, False]
    if op.types in (("u16x2",), ("s16x2",)):
        function = partial(on_halves, function)
    return (signature(op) if callable(signature) else signature).split(), function


def bit(value, index):
    return value >> index & 1


def from_bits(bits):
    return sum(value << index for index, value in enumerate(bits))


LOGIC = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}

# Integers


def with_carry(op, total):
    return (total, not 0 <= total < 2**op.bits) if "cc" in op else total


@model("add sub addc subc", "T T T")
def _(op, a, b, carry=0):
    if "sat" in op:
        return clamp(a + b if op.name == "add" else a - b, "s32")
    a, b = a % 2**op.bits, b % 2**op.bits
    return with_carry(op, a + b + carry if op.name.startswith("add") else a - (b + carry))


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


def elements(word, kind, bits):
    return [as_type(word >> at, f"{kind}{bits}") for at in range(0, 32, bits)]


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


def holds(op, a, b):
    aliases = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}
    name = aliases.get(op.modifiers[0], op.modifiers[0])
    if a != a or b != b:
        return name == "nan" or name.endswith("u")
    return name == "num" or (name != "nan" and getattr(operator, name[:2])(a, b))


def number(op, bits, name):
    is_half = width(name) == 16 and op.name != "cvt"
    flush = "ftz" in op and (name == "f32" or op.name in ("rcp", "rsqrt") or is_half)
    return decode(bits, name, flush) if is_float(name) else bits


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

# Floating point


def float_model(names, count):
    """Registers a function of floats, which is applied to each half of a pair."""

    def register(function):
        def each(op, *sources):
            name = op.types[0].removesuffix("x2")
            return sum(
                encode(function(op, *(number(op, x >> at, name) for x in sources)), name, op) << at
                for at in range(0, op.bits, width(name))
            )

        model(names, "T" + " T" * count, floats=True)(each)

    return register


def guarded(function, otherwise):
    def call(op, a):
        try:
            return function(a)
        except (ValueError, OverflowError):
            return otherwise(a)

    return call


float_model("add", 2)(lambda op, a, b: fused(a, 1.0, b, op))
float_model("sub", 2)(lambda op, a, b: fused(a, 1.0, -b, op))
float_model("mul", 2)(lambda op, a, b: fused(a, b, None, op))
float_model("fma mad", 3)(lambda op, a, b, c: fused(a, b, c, op))
float_model("sqrt", 1)(lambda op, a: root(a))
float_model("rsqrt", 1)(lambda op, a: quotient(1.0, float(root(a))))
float_model("abs", 1)(lambda op, a: abs(a))
float_model("neg", 1)(lambda op, a: -a)
float_model("tanh", 1)(lambda op, a: math.tanh(a))
float_model("ex2", 1)(guarded(math.exp2, lambda a: math.inf))
float_model("lg2", 1)(guarded(math.log2, lambda a: math.nan if a else -math.inf))
float_model("sin", 1)(guarded(math.sin, lambda a: math.nan))
float_model("cos", 1)(guarded(math.cos, lambda a: math.nan))
model("copysign", "T T T")(
    lambda op, a, b: (a >> op.bits - 1 << op.bits - 1) | b % 2 ** (op.bits - 1)
)
float_model("div", 2)(
    lambda op, a, b: (
        a * math.copysign(0, b) if "approx" in op and abs(b) > 2**126 else quotient(a, b)
    )
)


@float_model("rcp", 1)
def _(op, a):
    flushes = "approx" in op and "ftz" in op and 2**1022 < abs(a) < math.inf
    return math.copysign(0, a) if flushes else quotient(1.0, a)


@float_model("min max", 2)
def _(op, a, b):
    numbers = [x for x in (a, b) if x == x]
    if not numbers or ("NaN" in op and len(numbers) < 2):
        return math.nan
    return {"min": min, "max": max}[op.name](numbers, key=lambda x: (x, math.copysign(1, x)))


@model("testp", "pred T")
def _(op, bits):
    a = decode(bits, op.types[0])
    subnormal = a == a and a != decode(bits, op.types[0], flush=True)
    return {
        "finite": math.isfinite(a),
        "infinite": math.isinf(a),
        "number": a == a,
        "notanumber": a != a,
        "subnormal": subnormal,
        "normal": math.isfinite(a) and not subnormal,
    }[op.modifiers[0]]


def cvt_signature(op):
    if "pack" in op:
        return "u32 U U" + " V" * (len(op.types) - 2)
    return "T U U" if op.types[0].endswith("x2") and op.types[1] == "f32" else "T U"


@model("cvt", cvt_signature)
def _(op, *sources):
    to, name = op.types[0], op.types[1].removesuffix("x2")
    if "pack" in op:
        a, b = (clamp(x, to) % 2**op.bits for x in sources[:2])
        return sum(sources[2:]) << 16 | a << op.bits | b
    if op.types[1] != name:
        sources = sources[0] >> width(name), sources[0]
    values = [number(op, x, name) for x in sources]
    whole = op.pick({"rni": round, "rzi": math.trunc, "rmi": math.floor, "rpi": math.ceil})
    if whole and math.isfinite(values[0]):
        values = [math.copysign(whole(values[0]), values[0])]
    if is_float(to):
        to = to.removesuffix("x2")
        modifiers = [word for word in op.modifiers if word != "ftz" or to == "f32"]
        parts = [encode(value, to, modifiers) for value in reversed(values)]
        return sum(part << i * width(to) for i, part in enumerate(parts)) << 13 * (to == "tf32")
    if values[0] != values[0]:
        return as_type(1 << op.bits - 1, to) if 64 in (op.bits, width(name)) else 0
    return int(clamp(values[0], to)) if whole or "sat" in op else as_type(values[0], to)


# Video

VIDEO = {
    "vadd": operator.add,
    "vsub": operator.sub,
    "vabsdiff": lambda a, b: abs(a - b),
    "vavrg": lambda a, b: (a + b + 1) >> 1 if a + b >= 0 else (a + b) >> 1,
    "vmin": min,
    "vmax": max,
    "vshl": lambda a, b: as_type(a << b, "s34"),
    "vshr": operator.rshift,
}


def selected(word, name, selector):
    bits = {"b": 8, "h": 16, "": 32}[selector[:1]]
    return elements(word, name[0], bits)[int(selector[1:] or 0)]


def video_signature(op):
    return "u32 u32 u32" + " u32" * bool(op.selectors[0] or {"add", "min", "max"} & {*op.modifiers})


@model("vadd vsub vabsdiff vmin vmax vshl vshr vset", video_signature)
def _(op, a, b, c=0):
    to, *kinds = ("u32", *op.types)[-3:]
    a, b = map(selected, (a, b), kinds, op.selectors[1:])
    b = min(b, 32) if "clamp" in op else b & 31 if "wrap" in op else b
    result = int(holds(op, a, b)) if op.name == "vset" else VIDEO[op.name](a, b)
    bits = {"b": 8, "h": 16, "": 32}[op.selectors[0][:1]]
    result = clamp(result, f"{to[0]}{bits}") if "sat" in op else result
    if second := op.pick({"add": operator.add, "min": min, "max": max}):
        return second(result, as_type(c, to))
    at = bits * int(op.selectors[0][1:] or 0)
    return c & ~((2**bits - 1) << at) | (result % 2**bits) << at


@model("vmad", "u32 u32 u32 u32")
def _(op, a, b, c):
    a, b = map(selected, (a, b), op.types[1:], op.selectors[1:])
    kind = "s32" if "s32" in op.types[1:] else "u32"
    result = (a * b + as_type(c, kind) + ("po" in op)) >> (op.pick({"shr7": 7, "shr15": 15}) or 0)
    return clamp(result, kind) if "sat" in op else result


@model(" ".join(name + lanes for name in [*VIDEO, "vset"] for lanes in "24"), "u32 u32 u32 u32")
def _(op, a, b, c):
    lanes, (to, *kinds) = int(op.name[-1]), ("u32", *op.types)[-3:]
    bits, defaults = (
        32 // lanes,
        ("h10", "h10", "h32") if lanes == 2 else ("b3210", "b3210", "b7654"),
    )
    mask, *picks = ((s or d)[:0:-1] for s, d in zip(op.selectors, defaults, strict=True))
    left, right = (
        [(elements(a, kind[0], bits) + elements(b, kind[0], bits))[int(i)] for i in pick]
        for kind, pick in zip(kinds, picks, strict=True)
    )
    function = VIDEO.get(op.name[:-1], lambda x, y: int(holds(op, x, y)))
    results = {int(lane): function(left[int(lane)], right[int(lane)]) for lane in mask}
    if "add" in op:
        return c + sum(results.values())
    results = {i: clamp(x, f"{to[0]}{bits}") if "sat" in op else x for i, x in results.items()}
    merged = dict(enumerate(elements(c, "u", bits))) | results
    return sum(value % 2**bits << lane * bits for lane, value in merged.items())


# Atomics give the old value and the new one.


@model("atom red", lambda op: "T T T" + " T" * ("cas" in op))
def _(op, old, b, c=None):
    if is_float(op.types[0]):
        return old, MODELS["add", True][1](op, old, b)
    update = {
        **LOGIC,
        "add": operator.add,
        "min": min,
        "max": max,
        "exch": lambda a, b: b,
        "cas": lambda a, b: c if a == b else a,
        "inc": lambda a, b: 0 if a >= b else a + 1,
        "dec": lambda a, b: b if a == 0 or a > b else a - 1,
    }
    return old, op.pick(update)(old, b)


# These see their group: each source is a list with a value for each thread.


@model("shfl", "T T u32 u32")
def _(op, lane, a, b, c):
    b, limit, segment = b[lane] & 31, c[lane] & 31, c[lane] >> 8 & 31
    last, first = lane & segment | limit & ~segment, lane & segment
    source = op.pick(
        {"up": lane - b, "down": lane + b, "bfly": lane ^ b, "idx": first | b & ~segment}
    )
    valid = source >= last if "up" in op else source <= last
    return a[source if valid else lane], valid


@model("vote", "T pred")
def _(op, lane, p):
    return op.pick({"all": all(p), "any": any(p), "uni": len(set(p)) == 1, "ballot": from_bits(p)})


@model("match", "u32 T")
def _(op, lane, a):
    same = from_bits(x == a[lane] for x in a)
    return same if "any" in op else (same * (len(set(a)) == 1), len(set(a)) == 1)


@model("redux", "T T")
def _(op, lane, a):
    result = a[0]
    for value in a[1:]:
        result = op.pick({**LOGIC, "add": operator.add, "min": min, "max": max})(result, value)
    return result


model("activemask", "T")(lambda op, lane: -1)
model("elect", "u32")(lambda op, lane: (0, lane == 0))
model("bar barrier", "T pred")(lambda op, lane, p: op.pick({"popc": sum, "and": all, "or": any})(p))
