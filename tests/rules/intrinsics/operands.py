"""Edge and seeded random operands for each type, as bit patterns."""

import random
from functools import cache
from itertools import product

from tests.rules.intrinsics.floats import ANY_NAN, BF16, DOUBLE, FLOAT, HALF, multiply

COUNT = 640
FORMATS = {"__half": HALF, "__nv_bfloat16": BF16, "float": FLOAT, "double": DOUBLE}


def width_of(type):
    if type in FORMATS:
        return FORMATS[type].sign.bit_length()
    return 64 if "long" in type else 16 if "short" in type else 32


@cache
def operands(type):
    """`COUNT` triples."""
    chance = random.Random(type)
    if type.endswith("2"):
        low = operands(type[:-1])
        high = [chance.choice([triple, chance.choice(low)]) for triple in low]
        return [
            tuple(x | y << 16 for x, y in zip(*pair, strict=True))
            for pair in zip(low, high, strict=True)
        ]
    if type in FORMATS:
        edges, draw = _float_edges(FORMATS[type]), lambda: _floats(FORMATS[type], chance)
    else:
        edges, draw = _integer_edges(width_of(type)), lambda: _integers(width_of(type), chance)
    triples = [(a, b, chance.choice(edges)) for a, b in product(edges, edges)]
    return triples + [draw() for _ in range(COUNT - len(triples))]


def _float_edges(form):
    largest, least_normal = form.infinity - 1, 1 << form.fraction_bits
    sizes = [0, 1, least_normal, form.bits(1), form.bits(2.5), largest, form.infinity]
    return [*sizes, *(size | form.sign for size in sizes), form.infinity + least_normal // 2]


def _integer_edges(width):
    patterns = [0x7F7F7F7F, 0x80808080, 0x7FFF8000, 0x80007FFF, 0x00FF807F, 65519, 65520, 2049]
    top = 1 << width - 1
    return [x % (2 * top) for x in (0, 1, -1, top, top - 1, *patterns)]


def _near_tie(width, chance):
    """A number whose low bits are nearly all zero, as those that are hard to round are."""
    kept = chance.randint(1, min(width, 13))
    return (chance.getrandbits(kept) << width - kept) + chance.choice([-1, 0, 1]) & (1 << width) - 1


def _integers(width, chance):
    a = chance.choice([chance.getrandbits(width), _near_tie(chance.randint(2, width), chance)])
    b = chance.choice([chance.getrandbits(width), a ^ 0xFF << 8 * chance.randrange(width // 8)])
    return a, b, chance.getrandbits(width)


def _floats(form, chance):
    def one():
        top = (1 << form.exponent_bits) - 2
        exponent = chance.choice(
            [chance.randint(0, top), top // 2 + chance.randint(-12, 14), chance.randint(0, 2)]
        )
        digits = form.fraction_bits
        fraction = chance.choice([chance.getrandbits(digits), _near_tie(digits, chance)])
        return chance.choice([0, form.sign]) | exponent << digits | fraction

    a, b = one(), one()
    cancelling = form.bits(-multiply(form.value(a), form.value(b)))
    return a, b, one() if cancelling == ANY_NAN or chance.random() < 0.7 else cancelling
