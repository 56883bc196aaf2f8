"""`--warp native`: the edits of each widening that is proven."""

import re
from collections.abc import Iterator

from porter.model import Change, Outcome
from porter.rules import Stage, rule
from porter.unit import Unit

_PIECE = re.compile(r"porter::(\w+)")


@rule(stage=Stage.CONTEXT)
def widen(unit: Unit) -> Iterator[Outcome]:
    if unit.settings.warp != "native":
        return
    from porter.analysis.warp.native.plan import FilePlan, grown_block

    plan = FilePlan(unit)
    for function in unit.source.outline.functions:
        is_on_device = function.body and unit.semantic.space(function) != "host"
        edits = plan.of(function) if is_on_device and plan.may_change(function) else None
        if isinstance(edits, frozenset) and edits:
            needs = sorted({f"warp:{name}" for e in edits for name in _PIECE.findall(str(e.text))})
            reason = "This reduction gives the same result across a whole wavefront."
            yield Change(min(edits).span, reason, sorted(edits), needs)
    for block in plan.blocks:
        reason = "Each warp of this kernel is now a whole wavefront, so its block grows to match."
        yield Change(block, reason, grown_block(block), ["warp:widened_block"])
