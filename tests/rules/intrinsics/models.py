"""What NVIDIA's manuals say each intrinsic computes, on bit patterns. Model-written."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from tests.rules.intrinsics.floats import (
    BF16,
    DOUBLE,
    FLOAT,
    HALF,
    Format,
    add,
    divide,
    is_nan,
    is_negative,
    multiply,
    root,
)

MODES = ("rn", "rd", "ru", "rz")
ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
INTEGERS = {
    "short": ("short", 16, True),
    "ushort": ("unsigned short", 16, False),
    "int": ("int", 32, True),
    "uint": ("unsigned", 32, False),
    "ll": ("long long", 64, True),
    "ull": ("unsigned long long", 64, False),
}


class Case(NamedTuple):
    """`call` is CUDA code over `a`, `b` and `c`, which have `type`.

    `model` takes their bits and gives the result's: a tuple, low first, for two `result` floats.
    """

    call: str
    type: str
    model: Callable
    result: Format | None = None


def signed(bits, width=32):
    return (bits + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def lanes(word, width, is_signed):
    parts = [word >> at & (1 << width) - 1 for at in range(0, 32, width)]
    return [signed(part, width) if is_signed else part for part in parts]


def packed(parts, width):
    return sum(part % (1 << width) << width * at for at, part in enumerate(parts))


def clamp(x, width, is_signed):
    least = -(1 << width - 1) if is_signed else 0
    return min(max(x, least), least + (1 << width) - 1)


def lanewise(operation, width, is_signed, *words, join=packed):
    return join(map(operation, *(lanes(word, width, is_signed) for word in words)), width)


def video(count):
    width = 32 // count

    def case(name, operation, is_signed=False, operands="a, b", join=packed):
        def model(a, b, c):
            return lanewise(operation, width, is_signed, a, b, join=join)

        return Case(f"__v{name}{count}({operands})", "unsigned", model)

    yield case("add", operator.add)
    yield case("sub", operator.sub)
    yield case("neg", lambda x, _: -x, True, "a")
    yield case("abs", lambda x, _: abs(x), True, "a")
    yield case("negss", lambda x, _: clamp(-x, width, True), True, "a")
    yield case("absss", lambda x, _: clamp(abs(x), width, True), True, "a")
    yield case("haddu", lambda x, y: (x + y) // 2)
    yield case("avgu", lambda x, y: math.ceil((x + y) / 2))
    yield case("avgs", lambda x, y: int(math.copysign(math.ceil(abs(x + y) / 2), x + y)), True)
    tests = [("eq", operator.eq, False), ("ne", operator.ne, False)]
    for s, is_signed in (("s", True), ("u", False)):
        yield case(f"add{s}s", lambda x, y, s=is_signed: clamp(x + y, width, s), is_signed)
        yield case(f"sub{s}s", lambda x, y, s=is_signed: clamp(x - y, width, s), is_signed)
        yield case(f"absdiff{s}", lambda x, y: abs(x - y), is_signed)
        yield case(f"sad{s}", lambda x, y: abs(x - y), is_signed, join=lambda parts, _: sum(parts))
        yield case(f"max{s}", max, is_signed)
        yield case(f"min{s}", min, is_signed)
        tests += [(name + s, test, is_signed) for name, test in ORDERS.items()]
    for name, test, is_signed in tests:
        yield case(f"set{name}", test, is_signed)
        yield case(f"cmp{name}", lambda x, y, test=test: -test(x, y), is_signed)


def dot_products(is_signed):
    word, u = ("int", "") if is_signed else ("unsigned", "u")
    for name, width, first in (("dp4a", 8, 0), ("dp2a_lo", 16, 0), ("dp2a_hi", 16, 2)):

        def model(a, b, c, width=width, first=first):
            terms = map(operator.mul, lanes(a, width, is_signed), lanes(b, 8, is_signed)[first:])
            return (c + sum(terms)) % 2**32

        vector = "char4" if width == 8 else "short2"
        yield Case(f"__{name}(a, b, c)", word, model)
        yield Case(f"__{name}(as<{u}{vector}>(a), as<{u}char4>(b), c)", word, model)


def dpx(pick, kind):
    name, is_signed, width = pick.__name__, kind[0] == "s", int(kind[1:3])
    word = "int" if kind == "s32" else "unsigned"

    def wrapped(x):
        return signed(x, width) if is_signed else x % (1 << width)

    forms = {f"{name}3": pick, f"add{name}": lambda x, y, z: pick(wrapped(x + y), z)}
    for form, operation in forms.items():
        yield Case(
            f"__vi{form}_{kind}(a, b, c)", word, partial(lanewise, operation, width, is_signed)
        )
    for form, operation in {**forms, name: lambda x, y, _: pick(x, y)}.items() if is_signed else ():
        relu = partial(lanewise, lambda *xs, f=operation: max(f(*xs), 0), width, True)
        yield Case(f"__vi{form}_{kind}_relu({'a, b' if form == name else 'a, b, c'})", word, relu)

    def with_flags(a, b, c):
        pairs = list(zip(lanes(a, width, is_signed), lanes(b, width, is_signed), strict=True))
        flags = sum((pick(pair) == pair[0]) << at for at, pair in enumerate(pairs))
        return packed(map(pick, pairs), width) | flags << 32

    flags = "&flag[1], &flag[0]" if width == 16 else "&flag[0]"
    yield Case(f"with_flags(__vib{name}_{kind}(a, b, {flags}), flag)", word, with_flags)


def on_values(form, operation, mode="rn"):
    return lambda *operands: form.bits(operation(*map(form.value, operands)), mode)


def arithmetic(letter, form, mode):
    operations = {
        "add(a, b)": lambda a, b, c: add(a, b, mode),
        "sub(a, b)": lambda a, b, c: add(a, -b, mode),
        "mul(a, b)": lambda a, b, c: multiply(a, b),
        "div(a, b)": lambda a, b, c: divide(a, b),
        "rcp(a)": lambda a, b, c: divide(Fraction(1), a),
        "sqrt(a)": lambda a, b, c: root(a),
    }
    calls = {letter + call: operation for call, operation in operations.items()}
    for name in ("fmaf", "fmaf_ieee") if form == FLOAT else ("fma",):
        calls[f"{name}(a, b, c)"] = lambda a, b, c: add(multiply(a, b), c, mode)
    word = "float" if form == FLOAT else "double"
    for call, operation in calls.items():
        yield Case(
            "__" + call.replace("(", f"_{mode}("), word, on_values(form, operation, mode), form
        )


def saturate(x):
    return min(x, 1) if x > 0 else 0.0


def to_integer(form, width, is_signed, mode, a, b, c):
    x = form.value(a)
    if is_nan(x):
        return 1 << 63 if width == 64 else 0
    whole = {"rn": round, "rd": math.floor, "ru": math.ceil, "rz": math.trunc}[mode]
    return clamp(whole(max(min(x, 2**70), -(2**70))), width, is_signed) % (1 << width)


def from_integer(form, width, is_signed, mode, a, b, c):
    return form.bits(signed(a, width) if is_signed else a, mode)


def from_float(source, form, mode, a, b, c):
    return form.bits(source.value(a), mode)


def conversions(word, type, form):
    for mode in MODES:
        yield Case(
            f"__float2{word}_{mode}(a)", "float", partial(from_float, FLOAT, form, mode), form
        )
        for short, (integer, *shape) in INTEGERS.items():
            yield Case(f"__{word}2{short}_{mode}(a)", type, partial(to_integer, form, *shape, mode))
            model = partial(from_integer, form, *shape, mode)
            yield Case(f"__{short}2{word}_{mode}(a)", integer, model, form)
    yield Case(f"__{word}2char_rz(a)", type, partial(to_integer, form, 8, True, "rz"))
    yield Case(f"__{word}2uchar_rz(a)", type, partial(to_integer, form, 8, False, "rz"))
    yield Case(f"__double2{word}(a)", "double", partial(from_float, DOUBLE, form, "rn"), form)


def extreme(pick, keeps_nan, a, b, c):
    numbers = [x for x in (a, b) if not is_nan(x)]
    if len(numbers) < 1 + keeps_nan:
        return math.nan
    return pick(numbers, key=lambda x: (x, not is_negative(x)))


def pairwise(model):
    return lambda *words: tuple(map(model, *(lanes(word, 16, False) for word in words)))


def sixteen_bit(type, form):
    def fma(a, b, c):
        return add(multiply(a, b), c)

    def rounded(x):
        return x if is_nan(x) else form.value(form.bits(x))

    def relu(x):
        return 0.0 if x <= 0 else x

    plain = {
        "add": lambda a, b, c: add(a, b),
        "sub": lambda a, b, c: add(a, -b),
        "mul": lambda a, b, c: multiply(a, b),
    }
    forms = [(name, suffix, "a, b", f) for name, f in plain.items() for suffix in ("", "_rn")]
    forms += [(n, "_sat", "a, b", lambda *xs, f=f: saturate(f(*xs))) for n, f in plain.items()]
    forms += [(p.__name__, "_nan", "a, b", partial(extreme, p, True)) for p in (max, min)]
    forms.append(("fma", "_sat", "a, b, c", lambda *xs: saturate(fma(*xs))))
    forms.append(("fma", "_relu", "a, b, c", lambda *xs: relu(fma(*xs))))
    for name, suffix, operands, operation in forms:
        model = on_values(form, operation)
        yield Case(f"__h{name}{suffix}({operands})", type, model, form)
        yield Case(f"__h{name}2{suffix}({operands})", type + "2", pairwise(model), form)
    for pick in (max, min):
        model = on_values(form, partial(extreme, pick, False))
        yield Case(f"__h{pick.__name__}(a, b)", type, model, form)
        yield Case(f"__h{pick.__name__}2(a, b)", type + "2", pairwise(model), form)

    def complex_fma(*words):
        (a, i), (b, j), (c, k) = (map(form.value, lanes(word, 16, False)) for word in words)
        parts = fma(-i, j, rounded(fma(a, b, c))), fma(i, b, rounded(fma(a, j, k)))
        return tuple(map(form.bits, parts))

    def infinite(a, b, c):
        return {math.inf: 1, -math.inf: 2**32 - 1}.get(form.value(a), 0)

    def tanh(a, b, c):
        return a if a == 0 else math.tanh(a)

    yield Case("__hcmadd(a, b, c)", type + "2", complex_fma, form)
    yield Case("int(__hisinf(a))", type, infinite)
    nan_test = on_values(form, lambda a, b, c: int(is_nan(a)))
    yield Case("__hisnan2(a)", type + "2", pairwise(nan_test), form)
    for suffix in ("", "_approx"):
        yield Case(f"htanh{suffix}(a)", type, on_values(form, tanh), form)
        yield Case(f"h2tanh{suffix}(a)", type + "2", pairwise(on_values(form, tanh)), form)


def comparisons(type, form, name, test, unordered):
    def holds(a, b, c):
        x, y = form.value(a), form.value(b)
        return unordered if is_nan(x) or is_nan(y) else test(x, y)

    name, both = name + "u" * unordered, pairwise(holds)
    yield Case(f"__h{name}(a, b)", type, holds)
    yield Case(f"__h{name}2(a, b)", type + "2", lambda *w: tuple(map(form.bits, both(*w))), form)
    yield Case(f"__hb{name}2(a, b)", type + "2", lambda *w: all(both(*w)))
    yield Case(f"__h{name}2_mask(a, b)", type + "2", lambda *w: packed((-x for x in both(*w)), 16))


def nth_set_bit(mask, base, offset):
    order = range(base, 32) if offset > 0 else range(base, -1, -1) if offset else [base]
    found = [at for at in order if mask >> at & 1][max(abs(offset), 1) - 1 :]
    return found[0] if found else -1


def integers():
    """Mostly HIP's own, which the port relies on."""
    low24 = 2**24
    models = {
        "__byte_perm(a, b, c)": lambda a, b, c: packed(
            ((b << 32 | a) >> 8 * (c >> at & 7) for at in (0, 4, 8, 12)), 8
        ),
        "__fns(a, b % 32, int(c % 15) - 7)": lambda a, b, c: nth_set_bit(a, b % 32, c % 15 - 7),
        "__funnelshift_l(a, b, c)": lambda a, b, c: (b << 32 | a) << c % 32 >> 32,
        "__funnelshift_r(a, b, c)": lambda a, b, c: (b << 32 | a) >> c % 32,
        "__funnelshift_lc(a, b, c % 40)": lambda a, b, c: (b << 32 | a) << min(c % 40, 32) >> 32,
        "__funnelshift_rc(a, b, c % 40)": lambda a, b, c: (b << 32 | a) >> min(c % 40, 32),
        "__mul24(a, b)": lambda a, b, c: signed(a, 24) * signed(b, 24),
        "__umul24(a, b) >> 1": lambda a, b, c: (a % low24) * (b % low24) % 2**32 >> 1,
        "__mulhi(a, b)": lambda a, b, c: signed(a) * signed(b) >> 32,
        "__umulhi(a, b)": lambda a, b, c: a * b >> 32,
        "__sad(a, b, c)": lambda a, b, c: abs(signed(a) - signed(b)) + c,
        "__usad(a, b, c)": lambda a, b, c: abs(a - b) + c,
        "__hadd(int(a), int(b))": lambda a, b, c: signed(a) + signed(b) >> 1,
        "__rhadd(a, b)": lambda a, b, c: signed(a) + signed(b) + 1 >> 1,
        "__uhadd(a, b)": lambda a, b, c: a + b >> 1,
        "__urhadd(a, b)": lambda a, b, c: a + b + 1 >> 1,
        "__clz(a)": lambda a, b, c: 32 - a.bit_length(),
        "__ffs(a)": lambda a, b, c: (a & -a).bit_length(),
        "__brev(a)": lambda a, b, c: int(f"{a:032b}"[::-1], 2),
        "(16 - __popc(a)) >> 1": lambda a, b, c: 16 - a.bit_count() >> 1,
        "__nv_bswap32(a)": lambda a, b, c: packed(lanes(a, 8, False)[::-1], 8),
        "umin(a, b)": lambda a, b, c: min(a, b),
        "umax(a, b)": lambda a, b, c: max(a, b),
    }
    for call, model in models.items():
        yield Case(call, "unsigned", lambda *words, model=model: model(*words) % 2**32)
    wide = {
        "__mul64hi(a, b)": lambda a, b, c: signed(a, 64) * signed(b, 64) >> 64,
        "__umul64hi(a, b)": lambda a, b, c: a * b >> 64,
        "__clzll(a)": lambda a, b, c: 64 - a.bit_length(),
        "__ffsll(a)": lambda a, b, c: (a & -a).bit_length(),
        "llmin(a, b)": lambda a, b, c: min(signed(a, 64), signed(b, 64)),
        "llmax(a, b)": lambda a, b, c: max(signed(a, 64), signed(b, 64)),
        "ullmin(a, b)": lambda a, b, c: min(a, b),
        "ullmax(a, b)": lambda a, b, c: max(a, b),
    }
    for call, model in wide.items():
        yield Case(call, "unsigned long", lambda *words, model=model: model(*words) % 2**64)


def all_cases():
    yield from integers()
    yield from (*video(2), *video(4), *dot_products(True), *dot_products(False))
    for kind in ("s32", "u32", "s16x2", "u16x2"):
        yield from (*dpx(max, kind), *dpx(min, kind))
    for mode in MODES:
        yield from (*arithmetic("f", FLOAT, mode), *arithmetic("d", DOUBLE, mode))
        for type, form in (("float", FLOAT), ("double", DOUBLE)):
            for short in ("ll", "ull"):
                model = partial(to_integer, form, 64, short == "ll", mode)
                yield Case(f"__{type}2{short}_{mode}(a)", type, model)
    for word, type, form in (("half", "__half", HALF), ("bfloat16", "__nv_bfloat16", BF16)):
        yield from (*conversions(word, type, form), *sixteen_bit(type, form))
        for name, test in {**ORDERS, "eq": operator.eq, "ne": operator.ne}.items():
            for unordered in (False, True):
                yield from comparisons(type, form, name, test, unordered)
    to_bf16 = partial(from_float, FLOAT, BF16, "rn", b=0, c=0)
    yield Case(
        "__floats2bfloat162_rn(a, b)", "float", lambda a, b, c: (to_bf16(a), to_bf16(b)), BF16
    )
    yield Case("__float2bfloat162_rn(a)", "float", lambda a, b, c: (to_bf16(a),) * 2, BF16)
    yield Case("__saturatef(a)", "float", on_values(FLOAT, lambda a, b, c: saturate(a)), FLOAT)
    reciprocal_root = on_values(FLOAT, lambda a, b, c: divide(Fraction(1), root(a)))
    yield Case("__frsqrt_rn(a)", "float", reciprocal_root, FLOAT)
