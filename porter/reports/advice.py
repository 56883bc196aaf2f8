"""The pages of finding codes, as they read in a tree that keeps CUDA."""

from functools import cache

from porter.codes import all_codes
from porter.model import FindingKind

_GUARD = "`#ifdef __HIP_PLATFORM_AMD__`"

# Codes whose usual fix would take something from the NVIDIA build, or names what is not there.
_FIXES = {
    "build-architecture": "Skip the logic where USE_HIP is set, or test for the AMD target there.",
    "device-pointer-arithmetic": "Cast it to uintptr_t for the calculation, and cast the result"
    " back to CUdeviceptr. That means the same to nvcc.",
    "dropped-case": "Nothing: NVIDIA's build keeps the label. If a newer ROCm has the value, this"
    " is a warning: give AMD's lines the label when you build with it.",
    "merged-overload": "Check that the overload which AMD's build keeps suits both. NVIDIA's build"
    " needs the two, so delete neither.",
    "ptx-untranslated": f"Follow the message's advice under {_GUARD}, and keep the PTX under"
    " `#else`.",
    "python-source": "Keep each kernel in one string, or port its text with"
    " `porter port - -o - --keep-cuda` and paste that in.",
    "shared-memory-limit": f"Use smaller tiles or fewer pipeline stages under {_GUARD}, or choose"
    " the size at run time from `cudaDeviceProp::sharedMemPerBlock`.",
    "token-pasting": "Write the names out, in CUDA's spelling, and port again.",
    "warp-size-query": "Nothing: on AMD, device and host code alike get 32.",
}
_IN_SOURCES = frozenset(
    "api-differs call-differs capability-test dynamic-parallelism launch-bounds needs-newer-rocm"
    " no-equivalent no-textures nvrtc-option version-guard wmma-emulated".split()
)
_IN_BUILDS = frozenset(
    "build-flag build-library build-tool build-untranslated needs-hipcc ptx-listing"
    " separate-compilation".split()
)


@cache
def codes_for(keep_cuda: bool) -> dict[str, FindingKind]:
    codes = all_codes()
    if not keep_cuda:
        return codes
    return {name: code._replace(fix=_fix(code)) for name, code in codes.items()}


def _fix(code: FindingKind) -> str:
    if code.name in _IN_SOURCES:
        return f"{code.fix} Put what only AMD needs under {_GUARD}."
    if code.name in _IN_BUILDS:
        return f"{code.fix} Do so only where USE_HIP is set."
    return _FIXES.get(code.name, code.fix)
