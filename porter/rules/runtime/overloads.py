"""Overloads that become one function, because the driver's and the runtime's types are one."""

import re
from collections.abc import Iterator

from porter.caches import per_source
from porter.model import Change, FindingKind, Outcome, Span, insertion
from porter.rules import rule
from porter.syntax.outline import Function
from porter.syntax.source import Source
from porter.unit import Unit

MERGED_OVERLOAD = FindingKind(
    "merged-overload",
    "warning",
    "Two overloads have the same parameters in HIP.",
    "HIP has one type where the driver and runtime APIs have two, such as CUresult and cudaError_t."
    " porter switches the driver's overload off, so its callers now reach the other.",
    "Check that the remaining overload suits both, then delete the one under `#if 0`.",
    "void check(cudaError_t status) { ... }\nvoid check(CUresult status) { ... }",
)

# Types that HIP merges. Handles such as CUstream are the runtime's own type already.
_DRIVER_TYPES = ("CUresult", "CUdevice_attribute", "CUlimit", "CUarray", "CUmemorytype")
_NAME_AND_DEFAULT = re.compile(
    r"(?<=[\w*&>])(?:\s+|(?<=[*&]))(?!const\b)\w+\s*(?:=.*)?$", re.DOTALL
)
# True wherever HIP's types are declared.
_RUNTIME_GUARD = re.compile(r"defined[\s(]*__(?:DRIVER_TYPES|CUDA_RUNTIME_API)_H__[\s)]*")
_TYPE_WORD = re.compile(r"\w+|[*&]")


@rule(*_DRIVER_TYPES)
def overloads(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for function in source.outline.functions:
        types = set(_TYPE_WORD.findall(source.code_of(function.parameters)))
        if not function.body or types.isdisjoint(_DRIVER_TYPES) or _is_off(source, function):
            continue
        name = source.code_of(function.name_span)
        for home in unit.files.visible:
            namesakes = _definitions(home).get(name, [])
            twins = (other for other in namesakes if _merges(unit, function, home, other))
            if twin := next(twins, None):
                yield from _switch_off(source, function, home, twin)
                break


@per_source
def _definitions(source: Source) -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    for function in source.outline.functions:
        if function.body:
            found.setdefault(source.code_of(function.name_span), []).append(function)
    return found


def _merges(unit: Unit, function: Function, home: Source, other: Function) -> bool:
    ours, theirs = _types(unit.source, function), _types(home, other)
    if ours == theirs or _owner(unit.source, function) != _owner(home, other):
        return False
    is_runtimes = all(word not in _DRIVER_TYPES for words in theirs for word in words)
    return is_runtimes and _in_hip(unit, ours) == _in_hip(unit, theirs)


def _types(source: Source, function: Function) -> list[list[str]]:
    parameters = source.brackets.split(function.parameters, declarations=True)
    written = (re.sub(r"^const\b", "", source.code_of(each)).strip() for each in parameters)
    return [_TYPE_WORD.findall(_NAME_AND_DEFAULT.sub("", text)) for text in written]


def _in_hip(unit: Unit, types: list[list[str]]) -> list[list[str]]:
    def renamed(word: str) -> str:
        row = unit.tables.name(word)
        return row.hip if row else word

    return [[renamed(word) for word in words if word != "const"] for words in types]


def _owner(source: Source, function: Function) -> list[str]:
    """The namespaces and classes around the function, or written before its name."""
    around = [region.name for region in source.regions_at(function.span.start) if region.name]
    start = function.name_span.start
    if source.follows(start, "::"):
        around.append(source.word_before(source.skip_space_back(start) - 2))
    return around


def _is_off(source: Source, function: Function) -> bool:
    return any(branch.condition == "0" for _, branch in source.branches_at(function.span.start))


def _switch_off(
    source: Source, function: Function, home: Source, twin: Function
) -> Iterator[Outcome]:
    name, (line, _) = source.code_of(function.name_span), home.position(twin.span.start)
    message = f"in HIP, this `{name}` has the same parameters as the one at {home.path}:{line}"
    around = (branch for _, branch in home.branches_at(twin.span.start))
    conditions = [
        branch.body for branch in around if not _RUNTIME_GUARD.fullmatch(branch.condition)
    ]
    lines = Span(
        source.line_at(function.span.start).start, source.line_at(function.span.end - 1).end
    )
    stands_alone = source.code_of(lines).strip(" \t\r\n;") == source.code_of(function.span).strip()
    always_there = not conditions or (home is source and conditions[-1].holds(function.span))
    if not (stands_alone and always_there and source.text[lines.end - 1] == "\n"):
        yield MERGED_OVERLOAD.at(
            function.name_span, f"{message}; where both are compiled, keep one"
        )
        return
    opening = f"#if 0  // In HIP, the other {name} takes the same types.\n"
    edits = [insertion(lines.start, opening), insertion(lines.end, "#endif\n")]
    yield Change(function.name_span, "HIP would define this function twice.", edits)
    yield MERGED_OVERLOAD.at(
        function.name_span, f"{message}; check that it suits these callers too"
    )
