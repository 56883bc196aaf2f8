"""Floating point and conversions."""

import math

from tests.ptx.manual.base import (
    as_type,
    clamp,
    is_float,
    model,
    number,
    width,
)
from tests.ptx.manual.formats import decode, encode, fused, quotient, root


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
