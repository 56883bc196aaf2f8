"""Instructions, types and the register of models."""

import operator
import re
from functools import partial
from typing import NamedTuple

from tests.ptx.manual.formats import FORMATS, decode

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


def elements(word, kind, bits):
    return [as_type(word >> at, f"{kind}{bits}") for at in range(0, 32, bits)]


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
