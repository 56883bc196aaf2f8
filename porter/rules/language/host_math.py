"""Math functions that nvcc gives host code and hipcc does not."""

from collections.abc import Iterator

from porter.analysis.guards.passes import is_device_in_one_pass
from porter.model import Outcome, Span, requirement
from porter.rules import rule
from porter.unit import Unit

_CUDA_ONLY = "rsqrt rcbrt sinpi cospi sincospi normcdf normcdfinv erfinv erfcinv erfcx".split()
_SUPPLIED = {name + suffix: name for name in _CUDA_ONLY for suffix in ("", "f")}
# Without <math.h>, only C's double forms are global, and the classifiers not at all.
_OVERLOADED = frozenset(
    "isnan isinf isfinite isnormal signbit sqrt exp log pow sin cos tan tanh fabs floor ceil round"
    " fmax fmin atan2 log2 acos asin atan acosh asinh atanh sinh cosh exp2 expm1 log10 log1p logb"
    " cbrt hypot erf erfc lgamma tgamma trunc rint nearbyint fmod remainder remquo fdim fma modf"
    " frexp ldexp scalbn copysign nextafter fpclassify isunordered".split()
)


def _calls_on_host(unit: Unit, name: str) -> Iterator[Span]:
    source = unit.source
    for at in source.occurrences(name):
        is_call = source.precedes(at.end, "(") and not source.follows(at.start, ".", "->", "::")
        if is_call and unit.is_free(at.start) and _may_run_on_host(unit, at.start):
            yield at


def _may_run_on_host(unit: Unit, offset: int) -> bool:
    space, function = unit.semantic.space_at(offset), unit.source.function_at(offset)
    if space == "device" and function:
        return is_device_in_one_pass(unit, function)
    return space != "kernel"


@rule(*_SUPPLIED)
def host_math(unit: Unit) -> Iterator[Outcome]:
    for name in [] if unit.runtime_compiled else sorted(unit.source.names & _SUPPLIED.keys()):
        calls = (at for at in _calls_on_host(unit, name) if not unit.semantic.is_own(name, at))
        if at := next(calls, None):
            yield requirement(at, f"math:{_SUPPLIED[name]}")


@rule(*_OVERLOADED)
def math_header(unit: Unit) -> Iterator[Outcome]:
    files = unit.files
    if unit.runtime_compiled or not files.compiled_by_nvcc:
        return
    if files.visible.including("math.h"):
        return
    for name in sorted(unit.source.names & _OVERLOADED):
        if at := next(_calls_on_host(unit, name), None):
            yield requirement(at, "<math.h>")
            return
