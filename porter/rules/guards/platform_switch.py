"""Branches for AMD that the project selects with a macro of its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from porter.caches import per_source
from porter.model import Change, Claim, FindingKind, Outcome, Span, insertion
from porter.rules import Stage, rule
from porter.syntax.platforms import HIP_SWITCH, one_platform_branches, tests_only_switch
from porter.syntax.source import Source
from porter.unit import Unit

PLATFORM_SWITCH = FindingKind(
    "platform-switch",
    "warning",
    "The project has its own branches for CUDA and HIP, chosen by a macro that its build defines.",
    "porter leaves both branches as they are. Where the CUDA branch would be compiled without the"
    " macro, porter defines it for AMD compilers. The HIP branch is the project's own work, which"
    " porter does not check.",
    "Make sure that the HIP branches are up to date.",
    "#ifdef USE_ROCM\n#include <hip/hip_runtime.h>\n#else\n#include <cuda_runtime.h>\n#endif",
)


@rule(languages=("cuda", "cpp"), stage=Stage.LEFTOVERS)
def platform_switch(unit: Unit) -> Iterator[Outcome]:
    source, files = unit.source, unit.files
    for switch, (first_test, _) in _switches(source).items():
        earlier = (i for i in source.includes if i.span.start < first_test.start)
        headers = (
            unit.project.source(path)
            for i in earlier
            if (path := unit.project.resolve(unit.path, i))
        )
        if files.macros(switch) or any(
            header and switch in _switches(header) for header in headers
        ):
            continue
        if not files.around.has_any(_hides_cuda_behind, switch):
            continue
        around = next(source.branches_at(first_test.start), None)
        line = source.line_at(around[0][0].directive.span.start if around else first_test.start)
        definition = (
            f"#if !defined({switch}) && (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__))\n"
            f"#define {switch} 1\n#endif\n"
        )
        reason = f"The project's own AMD branches need {switch}."
        yield Change(first_test, reason, [insertion(line.start, definition)]).for_both()
        yield PLATFORM_SWITCH.at(
            first_test,
            f"porter left the branches under `{switch}` as they are, and defined it for AMD; check"
            " that the project's HIP branches are up to date",
        )


@rule(stage=Stage.BRANCHES)
def own_cuda_backend(unit: Unit) -> Iterator[Outcome]:
    """`#ifdef APP_USE_CUDA`, apart from an `#ifdef APP_USE_HIP` that includes HIP's headers."""
    source = unit.source
    for_hip = (each for each in source.includes if each.header.startswith("hip/"))
    tests = {b.condition for i in for_hip for _, b in source.branches_at(i.span.start)}
    twins = {
        t.replace("HIP", "CUDA").replace("ROCM", "CUDA") for t in tests if tests_only_switch(t)
    }
    branches = (
        [b for chain in source.conditionals for b in chain if b.condition in twins] if twins else []
    )
    if branches:
        message = (
            "the project has back ends of its own for CUDA and HIP, and porter left both as they"
            " are; build with its switch for HIP"
        )
        yield PLATFORM_SWITCH.at(branches[0].directive.span, message)
    yield from (Claim(branch.body, frozen=True) for branch in branches)


def _hides_cuda_behind(source: Source, switch: str) -> bool:
    test = _switches(source).get(switch)
    return bool(test and test.hides_cuda)


class _Switch(NamedTuple):
    first_test: Span
    hides_cuda: bool


@per_source
def _switches(source: Source) -> dict[str, _Switch]:
    found: dict[str, _Switch] = {}
    for conditional in source.conditionals if source.one_platform else ():
        text = " ".join(branch.condition for branch in conditional)
        branches = one_platform_branches([conditional])
        if not branches or re.search(r"__HIP(?:CC|_PLATFORM_\w+)?__", text):
            continue
        hides_cuda = any(
            side == "nvidia"
            and re.search(r"cuda|CUDA|cublas|_sync\b|\basm\b", source.text_of(branch.body))
            for branch, side in branches
        )
        for switch in re.findall(rf"\b{HIP_SWITCH}\b", text):
            first = found.get(switch, _Switch(conditional[0].directive.span, False))
            found[switch] = first._replace(hides_cuda=first.hides_cuda or hides_cuda)
    return found
