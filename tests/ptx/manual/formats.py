"""Floating-point formats as the PTX manual defines them, in exact arithmetic."""

import math
from fractions import Fraction

# Bits of exponent and of fraction.
FORMATS = {
    "f64": (11, 52),
    "f32": (8, 23),
    "tf32": (8, 10),
    "f16": (5, 10),
    "bf16": (8, 7),
    "e4m3": (4, 3),
    "e5m2": (5, 2),
}


def decode(bits, name, flush=False):
    e, m = FORMATS[name]
    sign = -1.0 if bits >> (e + m) & 1 else 1.0
    exponent, fraction, bias = bits >> m & (2**e - 1), bits % 2**m, 2 ** (e - 1) - 1
    if exponent == 2**e - 1 and (name != "e4m3" or fraction == 7):
        return math.nan if fraction else sign * math.inf
    if exponent == 0:
        return sign * (0.0 if flush else math.ldexp(fraction, 1 - bias - m))
    return sign * math.ldexp(2**m + fraction, exponent - bias - m)


def encode(value, name, modifiers=()):
    """Rounds a float, int or Fraction as the modifiers say."""
    e, m = FORMATS[name]
    bias, infinity = 2 ** (e - 1) - 1, (2**e - 1) << m
    largest = 0x7E if name == "e4m3" else infinity - 1
    if "sat" in modifiers:
        value = min(value, 1) if value > 0 else 0
    if "relu" in modifiers and value <= 0:
        value = 0
    if value != value:
        return 2 ** (e + m) - 1
    negative = value < 0 or (value == 0 and math.copysign(1, value) < 0)
    sign = negative << (e + m)
    if abs(value) == math.inf:
        return sign | (largest if "satfinite" in modifiers else infinity)
    size = abs(Fraction(value))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent = max(exponent - (size < Fraction(2) ** exponent), 1 - bias) if size else 1 - bias
    steps = size / Fraction(2) ** (exponent - m)
    inward = "rz" in modifiers or ("rp" if negative else "rm") in modifiers
    if inward:
        whole = math.floor(steps)
    elif "rp" in modifiers or "rm" in modifiers:
        whole = math.ceil(steps)
    else:
        whole = math.floor(steps + Fraction(1, 2)) if "rna" in modifiers else round(steps)
    bits = ((exponent + bias - 1) << m) + whole
    if bits > largest:
        bits = largest if inward or "satfinite" in modifiers else infinity
    flushes = "ftz" in modifiers and name != "f64"
    return sign | (0 if flushes and bits < 2**m else bits)


def fused(a, b, c, modifiers):
    """a * b + c with no rounding. `c` is None for a plain product."""
    if not all(map(math.isfinite, (a, b, c or 0))):
        both_finite = math.isfinite(a) and math.isfinite(b)
        return c if both_finite else a * b + (c or 0)
    exact = Fraction(a) * Fraction(b) + Fraction(c or 0)
    if exact:
        return exact
    signs = {
        math.copysign(1, a) * math.copysign(1, b),
        *([] if c is None else [math.copysign(1, c)]),
    }
    return -0.0 if signs == {-1} or (len(signs) == 2 and "rm" in modifiers) else 0.0


def quotient(a, b):
    if b == 0:
        return a * math.copysign(math.inf, b)
    return Fraction(a) / Fraction(b) if a and math.isfinite(a) and math.isfinite(b) else a / b


def root(a):
    """Near enough to round as the square root does."""
    if not 0 < a < math.inf:
        return math.nan if a < 0 else a
    scaled = int(Fraction(a) * 4**1200)
    whole = math.isqrt(scaled)
    return Fraction(2 * whole + (whole * whole != scaled), 2**1201)
