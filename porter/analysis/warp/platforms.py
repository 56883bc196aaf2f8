"""Projects whose code already follows the wavefront on AMD, where 32-thread warps would clash."""

import re

from porter.analysis.warp.literals import names_warp_size
from porter.caches import per_source, per_unit
from porter.syntax.masking import words
from porter.syntax.platforms import one_platform_branches
from porter.syntax.source import Source
from porter.unit import Unit

_WAVEFRONT_WORDS = frozenset(
    "warpSize __AMDGCN_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE__"
    " __builtin_amdgcn_wavefrontsize".split()
)
_ATEN_REDUCE_HEADER = "ATen/native/cuda/block_reduce.cuh"
_ATEN_REDUCTIONS = frozenset(
    f"{scope}Reduce{operation}" for scope in ("Warp", "Block") for operation in ("", "Sum", "Max")
)
_SET_TO_64 = re.compile(r"\b(\w++)[\s=({]++(?:64|63|6)[uU]?\b")
_SIZE_FUNCTION = re.compile(r"\b(\w*warp_?size)\s*\(\s*\)\s*\{[^}]*\breturn\s+64", re.IGNORECASE)
_WIDE_SHUFFLE = re.compile(
    r"\b__shfl(?:_up|_down|_xor)?\s*\((?:[^(),]|\([^()]*\))*,(?:[^(),]|\([^()]*\))*\)"
)


@per_unit
def wavefront_setting(unit: Unit) -> str | None:
    """The name by which an AMD-only branch that the file can see spans a 64-lane wavefront."""
    files = unit.files.visible.where(_setting_in) or unit.files.context.where(_setting_in)
    return next(map(_setting_in, files), None)


@per_source
def _setting_in(source: Source) -> str | None:
    if name := _pytorch_setting(source):
        return name
    if not source.one_platform or "PORTER_WARP_WAVEFRONT_LANE" in source.names:
        return None
    for branch, side in one_platform_branches(source.conditionals):
        code = source.code_of(branch.body) if side == "amd" else ""
        names = [name for name in _SET_TO_64.findall(code) if names_warp_size(name)]
        names += sorted(_WAVEFRONT_WORDS.intersection(words(code)))
        names += _SIZE_FUNCTION.findall(code)
        names += [match[0].partition("(")[0].strip() for match in _WIDE_SHUFFLE.finditer(code)]
        if names:
            return str(names[0])
    return None


def _pytorch_setting(source: Source) -> str | None:
    """What PyTorch makes 64 lanes wide on gfx9, and gives no way to narrow."""
    if "C10_WARP_SIZE" in source.names and "C10_WARP_SIZE" not in source.macros:
        return "C10_WARP_SIZE"
    if any(source.follows(at.start, "at::cuda::") for at in source.occurrences("warp_size")):
        return "at::cuda::warp_size"
    for name in sorted(source.names & _ATEN_REDUCTIONS):
        is_qualified = any(
            source.follows(at.start, "cuda_utils::") for at in source.occurrences(name)
        )
        if is_qualified or any(each.header == _ATEN_REDUCE_HEADER for each in source.includes):
            return name
    return None
