"""ATen's wrappers of the warp intrinsics, which span the hardware's wavefront on ROCm."""

from collections.abc import Iterator

from porter.analysis.pytorch import includes_gpu_header
from porter.analysis.warp.builtins import unexpanded
from porter.analysis.warp.platforms import wavefront_setting
from porter.model import Change, Edit, Outcome, Span, insertion
from porter.rules import Stage, rule
from porter.syntax.lexed import Call
from porter.unit import Unit

_SHUFFLES = ("WARP_SHFL", "WARP_SHFL_UP", "WARP_SHFL_DOWN", "WARP_SHFL_XOR")
# For each of the others, the piece of the support header that does what it does in CUDA.
_PIECES = {"WARP_BALLOT": "ballot_sync", "WARP_SYNC": "syncwarp", "ACTIVE_MASK": "activemask"}
_REASON = "On ROCm, ATen's wrapper is for the whole wavefront; ported warps have 32 threads."


@rule(*_SHUFFLES, *_PIECES, languages=("cuda", "cpp"), stage=Stage.WARPS)
def aten_warp_wrappers(unit: Unit) -> Iterator[Outcome]:
    if not unit.files.around.where(includes_gpu_header) or wavefront_setting(unit):
        return
    for call in unit.calls([*_SHUFFLES, *_PIECES]):
        name = unit.source.code_of(call.name)
        if unit.semantic.declarations(name) or unit.source.follows(call.name.start, "::"):
            continue
        if name in _PIECES:
            yield _from_support(unit, call, _PIECES[name])
        elif len(call.arguments) == 2:
            yield Change(call.name, _REASON, [insertion(call.arguments[1].end, ", 32")])


def _from_support(unit: Unit, call: Call, piece: str) -> Change:
    edits = [Edit(call.name, unexpanded(unit, f"porter::{piece}"))]
    if piece == "ballot_sync" and len(call.arguments) == 2:
        predicate, mask = call.arguments
        edits.append(Edit(Span(predicate.start, mask.end), [mask, ", ", predicate]))
    elif piece == "ballot_sync" and call.arguments:
        edits.append(insertion(call.arguments[0].start, "0xffffffff, "))
    return Change(call.name, _REASON, edits, [f"warp:{piece}"])
