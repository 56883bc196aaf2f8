"""Video instructions."""

import operator

from tests.ptx.manual.base import (
    as_type,
    clamp,
    elements,
    holds,
    model,
)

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
