"""The language's own operators and conversions, on each type that device code computes with."""

from collections.abc import Iterator
from itertools import product

from tools.sweeps import values
from tools.sweeps.model import Case
from tools.sweeps.program import TYPES

_ARITHMETIC = ("+", "-", "*", "/", "<", "==", "!=", ">=")
_ON_INTEGERS = ("%", "<<", ">>")
_HALVES = ("__half", "__nv_bfloat16")


def cases() -> list[Case]:
    """With some that CUDA does not have, which nvcc then refuses."""
    return [*_conversions(), *_operations()]


def _case(name: str, types: tuple[str, ...], expression: str, before: str = "") -> Case:
    setup = (f"{t} {'ab'[at]} = get<{t}>(in[{at}]);" for at, t in enumerate(types))
    code = f"{' '.join(setup)} {before} type = put(out[0], {expression});"
    return Case(name, tuple(TYPES[each] for each in types), ("", "u32"), code)


def _conversions() -> Iterator[Case]:
    for source, target in product(TYPES, repeat=2):
        have, want = TYPES[source], TYPES[target]
        is_alike = values.split(have)[1] == values.split(want)[1]
        if source == target or not is_alike or not (values.is_float(have) or values.is_float(want)):
            continue
        yield _case(f"({target}){source}", (source,), f"({target})a")
        if source in _HALVES or target in _HALVES:  # they overload assignment apart from casts
            yield _case(f"{target} = {source}", (source,), "d", f"{target} d; d = a;")


def _operations() -> Iterator[Case]:
    """Those between two halves are in CUDA's headers, and are tried with its functions."""
    built_in = [name for name in TYPES if "x" not in TYPES[name] and not name.startswith("__")]
    for name in built_in:
        for sign in _ARITHMETIC + _ON_INTEGERS * (not values.is_float(TYPES[name])):
            yield _case(f"{name} {sign} {name}", (name, name), f"a {sign} b")
    for name in (*built_in, *_HALVES):
        yield _case(f"!{name}", (name,), "!a")
    for half, other, sign in product(_HALVES, ("int", "float", "double"), _ARITHMETIC):
        yield _case(f"{half} {sign} {other}", (half, other), f"a {sign} b")
