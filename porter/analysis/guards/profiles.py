"""What CUDA's guard macros would be for one architecture, toolkit and compiler pass."""

from functools import cache
from typing import Literal, NamedTuple

from porter.syntax.expressions import evaluate
from porter.tables.guards import PREFERRED_VERSIONS, TESTED_MACROS, Guard

DEVICE_PASS = "__HIP_DEVICE_COMPILE__"

# `c++` is the host compiler with the toolkit's headers, `none` a build with no toolkit at all.
Pass = Literal["device", "host", "c++", "none"]
Axis = Literal["arch", "toolkit"]
AXES: tuple[Axis, ...] = ("toolkit", "arch")

_DEFINED_IN = {
    "device": ("device",),
    "nvcc": ("device", "host"),
    "header": ("device", "host", "c++"),
    "never": (),
}


class Profile(NamedTuple):
    arch: int
    toolkit: int
    compiler_pass: Pass = "device"

    def in_pass(self, compiler_pass: Pass) -> "Profile":
        return Profile(self.arch, self.toolkit, compiler_pass)

    def along(self, axis: Axis) -> tuple["Profile", ...]:
        """The profiles that differ from this one only on `axis`, best first."""
        return _along(self, axis)

    def describe(self, axis: Axis) -> str:
        if axis == "arch":
            return f"sm_{self.arch // 10}"
        return f"CUDA {self.toolkit // 1000}.{self.toolkit % 1000 // 10}"


# CUDA 12 compiles for nothing older than sm_50.
OLDEST_IN_USE = Profile(arch=500, toolkit=11000)


@cache
def guards() -> dict[str, Guard]:
    return {row.macro: row for row in TESTED_MACROS}


@cache
def _generations(axis: Axis) -> tuple[int, ...]:
    return next(row.values for row in PREFERRED_VERSIONS if row.axis == axis)


@cache
def _along(profile: Profile, axis: Axis) -> tuple[Profile, ...]:
    if axis == "arch":
        return tuple(profile._replace(arch=arch) for arch in _generations(axis))
    return tuple(profile._replace(toolkit=toolkit) for toolkit in _generations(axis))


@cache
def as_seen_by(macros: frozenset[str], profile: Profile) -> Profile:
    """The best profile in which these guard macros have the values that they have in `profile`."""
    for axis in AXES:
        profile = next(
            other
            for other in (*profile.along(axis), profile)
            if all(value_of(macro, other) == value_of(macro, profile) for macro in macros)
        )
    return profile


@cache
def preferred() -> Profile:
    return Profile(_generations("arch")[0], _generations("toolkit")[0])


@cache
def value_of(macro: str, profile: Profile) -> int | None:
    """The macro's value, or `None` where it is not defined."""
    guard = guards()[macro]
    if profile.compiler_pass not in _DEFINED_IN[guard.defined]:
        return None
    major, rest = divmod(profile.toolkit, 1000)
    variables = {"arch": profile.arch, "major": major, "minor": rest // 10}
    return evaluate(guard.value or "1", variables.get)
