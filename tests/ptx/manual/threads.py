"""Atomics, and instructions that see other threads."""

import operator

from tests.ptx.manual.base import (
    LOGIC,
    MODELS,
    from_bits,
    is_float,
    model,
)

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
