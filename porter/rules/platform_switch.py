"""Branches for AMD that the project selects with a macro of its own."""

import re
from collections.abc import Iterator

from porter.model import Code, Outcome, Span
from porter.rules import Stage, rule
from porter.syntax.platforms import HIP_SWITCH, one_platform_branches
from porter.unit import Unit

PLATFORM_SWITCH = Code(
    "platform-switch",
    "warning",
    "The project has its own branches for CUDA and HIP, chosen by a macro that its build defines.",
    "porter leaves both as they are. Unless the build defines the macro, the CUDA branch is the"
    " one that hipcc compiles.",
    "Define the macro when you build for AMD.",
    "#ifdef USE_ROCM\n#include <hip/hip_runtime.h>\n#else\n#include <cuda_runtime.h>\n#endif",
)


@rule(stage=Stage.LATE)
def platform_switch(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    reported = set()
    for branch, _ in one_platform_branches(source.conditionals) if source.one_platform else ():
        switch = re.search(rf"\b{HIP_SWITCH}\b", branch.condition)
        if switch and switch[0] not in reported and not unit.scope.macros(switch[0]):
            reported.add(switch[0])
            yield PLATFORM_SWITCH.at(
                Span(*branch.directive.span),
                f"the branches under `{switch[0]}` were left as they are; define it for AMD builds",
            )
