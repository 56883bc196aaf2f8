"""Run-time tests of the compute capability and the driver's version."""

import re
from collections.abc import Iterator

from porter.caches import per_source
from porter.model import FindingKind, Outcome, Span
from porter.rules import Stage, rule
from porter.syntax.source import Source
from porter.unit import Unit

CAPABILITY_TEST = FindingKind(
    "capability-test",
    "warning",
    "Host code tests a compute capability or a CUDA version, and will see one of AMD's numbers.",
    "`major` and `minor` come from the gfx name: 9.0 on MI200, 9.4 on MI300, 11.0 on Radeon RX"
    " 7900. They say nothing of NVIDIA's features, so the test may skip code that works or pick"
    " code that was left out. Driver and runtime versions are numbers such as 60400000.",
    "Test `gcnArchName`, or the property that you need, and keep the test in step with the"
    " branches that the `arch-guard` findings name.",
    "if (prop.major >= 8) useTensorCores();",
)

_PROPERTIES = r"cudaDeviceProp|hipDeviceProp_t|getDeviceProperties|getCurrentDeviceProperties"
_ATTRIBUTES = (
    "cudaDevAttrComputeCapabilityMajor",
    "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
    "cuDeviceComputeCapability",
)
_VERSIONS = ("cudaDriverGetVersion", "cudaRuntimeGetVersion", "cuDriverGetVersion")
_COMPARISON = re.compile(r"(?<![<>-])(?:[<>]=?|[=!]=)(?![<>])")
_BOUNDARY = re.compile(r"[;{},]|&&|\|\|")
_ASSIGNED = re.compile(r"(\w+)\s*=(?!=)[^=]*$")
_OWNER = re.compile(r"(\w+)\s*(?:\[[^\]]*\]|\(\s*\))?\s*(?:\.|->)\s*$")
_GIVEN_PROPERTIES = re.compile(rf"\s*=[^;]{{0,80}}(?:{_PROPERTIES})")
_REACH = 160


@rule("major", *_ATTRIBUTES, *_VERSIONS, stage=Stage.SURVEY)
def capability_tests(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    capability = [at for at in source.occurrences("major") if _is_property(unit, at)]
    capability += _results_of(unit, _ATTRIBUTES)
    for at in _tests(source, capability):
        yield CAPABILITY_TEST.at(
            at,
            "this compares AMD's architecture number (9.4 on gfx942, 11.0 on gfx1100), not a"
            " compute capability; check that it picks the code that you want",
        )
    for at in _tests(source, _results_of(unit, _VERSIONS)):
        if re.search(r"\b\d{4,5}\b", "".join(_around(source, at))):
            yield CAPABILITY_TEST.at(
                at, "HIP's versions are numbers such as 60400000; compare with one of those"
            )


def _is_property(unit: Unit, at: Span) -> bool:
    owner = _OWNER.search(unit.source.code, max(0, at.start - _REACH), at.start)
    if not owner or not unit.is_free(at.start):
        return False
    if re.fullmatch(_PROPERTIES, owner[1]):
        return True
    sources = unit.files.mentioning(owner[1])
    return any(_holds_properties(source, owner[1]) for source in sources)


@per_source
def _holds_properties(source: Source, name: str) -> bool:
    typed = re.compile(rf"(?:{_PROPERTIES})\b(?:\s*const\b)?[\s*&>]*(?:\w+\s*,[\s*]*)*{name}$")
    return any(
        _GIVEN_PROPERTIES.match(source.code, end)
        or typed.search(source.code, max(0, start - 2 * _REACH), end)
        for start, end in source.occurrences(name)
    )


def _results_of(unit: Unit, queries: tuple[str, ...]) -> list[Span]:
    """Later uses of the variables that the queries fill."""
    source, found = unit.source, []
    for at in (at for query in queries for at in unit.uses(query)):
        before, after = (
            source.code[max(0, at.start - _REACH) : at.start],
            source.code[at.end : at.end + 80],
        )
        filled = re.match(r"\s*\(\s*&\s*(\w+)", after) or re.search(r"&\s*(\w+)\s*,\s*$", before)
        found += _later_uses(source, filled[1], at) if filled else []
    return found


def _later_uses(source: Source, name: str, after: Span) -> list[Span]:
    function = source.function_at(after.start)
    reach = Span(after.end, function.span.end if function else after.end)
    return source.occurrences_in(name, reach)


def _around(source: Source, at: Span) -> tuple[str, str]:
    before = _BOUNDARY.split(source.code[max(0, at.start - _REACH) : at.start])[-1]
    return before, _BOUNDARY.split(source.code[at.end : at.end + _REACH])[0]


def _tests(source: Source, values: list[Span]) -> list[Span]:
    """The first comparison, on each line, of a value or of a variable that is made from one."""
    by_line: dict[int, Span] = {}
    pending, followed = sorted(set(values)), set()
    for at in pending:
        before, after = _around(source, at)
        text = re.sub(r"\w+_cast\s*<[^<>]*>", "", f"{before} {after}")
        if _COMPARISON.search(text) or re.search(r"\bswitch\s*\(", before):
            by_line.setdefault(source.position(at.start)[0], at)
        elif assigned := _ASSIGNED.search(before):
            key = (assigned[1], source.function_at(at.start))
            if key not in followed:
                followed.add(key)
                pending += _later_uses(source, assigned[1], at)
    return sorted(by_line.values())
