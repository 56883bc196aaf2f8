"""`--warp native`: the edits of each widening that is proven."""

import re
from collections.abc import Iterator

from porter.model import Change, Code, Outcome
from porter.rules import Stage, rule
from porter.unit import Unit

WARP_NOT_WIDENED = Code(
    "warp-not-widened",
    "note",
    "With --warp native, porter could not prove that a function may span the whole wavefront.",
    "The function keeps 32-thread warps, as with --warp keep. It is right, and no lane idles.",
    "Nothing. To have it widened, remove the cause that the message names and port again.",
)

_PIECE = re.compile(r"porter::(\w+)")


@rule(stage=Stage.CONTEXT)
def widen(unit: Unit) -> Iterator[Outcome]:
    if unit.settings.warp != "native":
        return
    from porter.warp.native.plan import FilePlan, grown_block

    plan = FilePlan(unit)
    for function in unit.source.outline.functions:
        edits = plan.of(function) if function.body and unit.space(function) != "host" else None
        if isinstance(edits, frozenset) and edits:
            needs = sorted({f"warp:{name}" for e in edits for name in _PIECE.findall(str(e.text))})
            reason = "This reduction gives the same result across a whole wavefront."
            yield Change(min(edits).span, reason, sorted(edits), needs)
    for block in plan.blocks:
        reason = "Each warp of this kernel is now a whole wavefront, so its block grows to match."
        yield Change(block, reason, grown_block(block), ["warp:widened_block"])
