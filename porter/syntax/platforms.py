"""Branches that a project already keeps for one platform, which porter leaves as they are."""

import re

from porter.model import Span
from porter.syntax.directives import Branch, Conditional
from porter.syntax.expressions import MaybeInt, evaluate

# The compiler or HIP's headers define these on AMD; the project's build defines the switches.
_AMD = (
    r"__HIP__|__HIPCC__|__HIPCC_RTC__|__HIP_PLATFORM_(?:AMD|HCC)__|HIP_PLATFORM_(?:AMD|HCC)"
    r"|__HCC__|__AMDGCN__|__AMDGPU__"
)
HIP_SWITCH = r"_*(?:[A-Z0-9]+_)*(?:USE|WITH|ENABLED?|HAVE|HAS)_(?:HIP|ROCM|HIPBLAS)_*"
_NVIDIA = r"__CUDACC__|__NVCC__|__CUDA__|__CUDA_ARCH__|__NVPTX__"
_HIP_ON_NVIDIA = r"__HIP_PLATFORM_(?:NVIDIA|NVCC)__"
_MENTIONS_HIP = rf"\b(?:{_AMD}|{HIP_SWITCH}|{_HIP_ON_NVIDIA}|__HIP_DEVICE_COMPILE__)\b"


def mentions_hip(conditional: Conditional) -> bool:
    """Whether the chain's author had HIP in mind."""
    return any(re.search(_MENTIONS_HIP, branch.condition) for branch in conditional)


def one_platform_branches(conditionals: list[Conditional]) -> list[tuple[Branch, str]]:
    """Each branch that only one platform takes, with that platform: `amd` or `nvidia`."""
    found = []
    for conditional in filter(mentions_hip, conditionals):
        if _is_device_pass_test(conditional):
            continue
        on_amd, on_nvidia = _reachable(conditional, True), _reachable(conditional, False)
        for branch, amd, nvidia in zip(conditional, on_amd, on_nvidia, strict=True):
            if amd != nvidia:
                found.append((branch, "amd" if amd else "nvidia"))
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


def _reachable(conditional: Conditional, amd: bool) -> list[bool]:
    def lookup(term: str) -> MaybeInt:
        name = term.removeprefix("defined(").removesuffix(")")
        if re.fullmatch(f"{_AMD}|{HIP_SWITCH}", name):
            return int(amd)
        if re.fullmatch(f"{_NVIDIA}|{_HIP_ON_NVIDIA}", name):
            return 0 if amd else None
        return 0 if name == "__HIP_DEVICE_COMPILE__" and not amd else None

    reachable, taken = [], False
    for branch in conditional:
        value = evaluate(branch.condition, lookup)
        reachable.append(not taken and value != 0)
        taken = taken or bool(value)
    return reachable
