"""Branches that a project already keeps for one platform, which porter leaves as they are."""

import re

from porter.model import Span
from porter.syntax.conditions import Assumptions
from porter.syntax.directives import Branch, Conditional
from porter.syntax.expressions import MaybeInt

# The compiler or HIP's headers define these on AMD; the project's build defines the switches.
_AMD = (
    r"__HIP__|__HIPCC__|__HIPCC_RTC__|__HIP_PLATFORM_(?:AMD|HCC)__|HIP_PLATFORM_(?:AMD|HCC)"
    r"|__HCC__|__AMDGCN__|__AMDGPU__"
)
HIP_SWITCH = (
    r"_*(?:[A-Z0-9]+_)*(?:(?:USE|USING|WITH|ENABLED?|HAVE|HAS|BUILD|BUILDING|BACKEND|TARGET)"
    r"_(?:HIP|ROCM|HIPBLAS)|(?:HIP|ROCM)_(?:ENABLED|BACKEND))_*"
)
_NVIDIA = r"__CUDACC__|__NVCC__|__CUDA__|__CUDA_ARCH__|__NVPTX__"
_HIP_ON_NVIDIA = r"__HIP_PLATFORM_(?:NVIDIA|NVCC)__"
_MENTIONS_HIP = rf"\b(?:{_AMD}|{HIP_SWITCH}|{_HIP_ON_NVIDIA}|__HIP_DEVICE_COMPILE__)\b"


def mentions_hip(conditional: Conditional) -> bool:
    """Whether the chain's author had HIP in mind."""
    return any(re.search(_MENTIONS_HIP, branch.condition) for branch in conditional)


def tests_only_switch(condition: str) -> bool:
    """Whether it asks only if a project's own switch for HIP is on."""
    return bool(re.fullmatch(rf"\s*(?:defined[\s(]*)?{HIP_SWITCH}[\s)]*", condition))


def one_platform_branches(conditionals: list[Conditional]) -> list[tuple[Branch, str]]:
    """Each branch that only one platform takes, with that platform: `amd` or `nvidia`."""
    found = []
    for conditional in filter(mentions_hip, conditionals):
        if _is_device_pass_test(conditional):
            continue
        on_amd, on_nvidia = (set(_OnPlatform(amd).possible(conditional)) for amd in (True, False))
        for branch in conditional:
            if (branch in on_amd) != (branch in on_nvidia):
                found.append((branch, "amd" if branch in on_amd else "nvidia"))
    return found


def one_platform_spans(conditionals: list[Conditional]) -> list[Span]:
    bodies = [branch.body for branch, _ in one_platform_branches(conditionals)]
    return bodies + _platform_tests(conditionals)


def _platform_tests(conditionals: list[Conditional]) -> list[Span]:
    """The conditions that choose between such branches."""
    chains = (chain for chain in conditionals if one_platform_branches([chain]))
    return [branch.directive.rest for chain in chains for branch in chain]


def _is_device_pass_test(conditional: Conditional) -> bool:
    text = " ".join(branch.condition for branch in conditional)
    return set(re.findall(_MENTIONS_HIP, text)) == {"__HIP_DEVICE_COMPILE__"} and not re.search(
        _NVIDIA, text
    )


class _OnPlatform(Assumptions):
    def __init__(self, is_amd: bool) -> None:
        super().__init__()
        self.is_amd = is_amd

    def is_defined(self, name: str) -> bool | None:
        if re.fullmatch(f"{_AMD}|{HIP_SWITCH}", name):
            return self.is_amd
        if re.fullmatch(f"{_NVIDIA}|{_HIP_ON_NVIDIA}", name):
            return False if self.is_amd else None
        return False if name == "__HIP_DEVICE_COMPILE__" and not self.is_amd else None

    def number(self, name: str) -> MaybeInt:
        is_defined = self.is_defined(name)
        return None if is_defined is None else int(is_defined)
