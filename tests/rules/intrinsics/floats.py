"""IEEE 754 formats in exact arithmetic. A value is a Fraction, or a float for ±0, ±inf and NaN."""

import math
from fractions import Fraction
from typing import NamedTuple

ANY_NAN = "NaN"


def is_negative(x):
    return math.copysign(1, x) < 0 if isinstance(x, float) else x < 0


def is_nan(x):
    return isinstance(x, float) and math.isnan(x)


class Format(NamedTuple):
    exponent_bits: int
    fraction_bits: int

    @property
    def sign(self):
        return 1 << self.exponent_bits + self.fraction_bits

    @property
    def infinity(self):
        return self.sign - (1 << self.fraction_bits)

    @property
    def least_exponent(self):
        return 2 - (1 << self.exponent_bits - 1) - self.fraction_bits

    def value(self, bits):
        sign, size = -1 if bits & self.sign else 1, bits & self.sign - 1
        if size >= self.infinity:
            return sign * math.inf if size == self.infinity else math.nan
        scale = max((size >> self.fraction_bits) - 1, 0)
        digits = size - (scale << self.fraction_bits)
        return sign * digits * Fraction(2) ** (scale + self.least_exponent) if size else sign * 0.0

    def bits(self, x, mode="rn"):
        if is_nan(x):
            return ANY_NAN
        sign = self.sign if is_negative(x) else 0
        if x in (0, math.inf, -math.inf):
            return sign | (self.infinity if x else 0)
        size = abs(Fraction(x))
        top = size.numerator.bit_length() - size.denominator.bit_length()
        top -= size < Fraction(2) ** top
        scale = max(top - self.fraction_bits - self.least_exponent, 0)
        digits = size / Fraction(2) ** (scale + self.least_exponent)
        outward = mode == ("rd" if sign else "ru")
        whole = round(digits) if mode == "rn" else math.ceil(digits) if outward else int(digits)
        most = self.infinity if mode == "rn" or outward else self.infinity - 1
        return sign | min((scale << self.fraction_bits) + whole, most)

    def canonical(self, bits):
        return ANY_NAN if bits & self.sign - 1 > self.infinity else bits


HALF, BF16, FLOAT, DOUBLE = Format(5, 10), Format(8, 7), Format(8, 23), Format(11, 52)


def _special(*values):
    """Stand-ins that give IEEE's result if any operand is zero, infinite or NaN."""
    if any(isinstance(x, float) for x in values):
        return [x if isinstance(x, float) else -1.0 if x < 0 else 1.0 for x in values]
    return None


def add(a, b, mode="rn"):
    if a == -b and not (isinstance(a, float) and math.isinf(a)):
        signs = is_negative(a), is_negative(b)
        return -0.0 if (any(signs) if mode == "rd" else all(signs)) else 0.0
    if a == 0 or b == 0:
        return a or b
    return sum(special) if (special := _special(a, b)) else a + b


def multiply(a, b):
    return math.prod(_special(a, b) or (a, b))


def divide(a, b):
    if b == 0:
        return multiply(a, math.copysign(math.inf, b))
    x, y = _special(a, b) or (a, b)
    return x / y


def root(a):
    """Exact, or else strictly between the same two neighbours as the exact root."""
    if a < 0 or isinstance(a, float):
        return math.nan if a < 0 else a
    scaled = a * 4**1200
    whole = math.isqrt(int(scaled))
    return Fraction(2 * whole + (whole * whole != scaled), 2**1201)
