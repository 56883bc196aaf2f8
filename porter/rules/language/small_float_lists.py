"""`pair = {}`: CUDA's half and bfloat16 types take a bare list, and HIP's do not."""

from collections.abc import Iterator

from porter.model import Change, Outcome, Span, insertion
from porter.rules import rule
from porter.unit import Unit

_SMALL_FLOATS = (
    *("half", "half2", "__half", "__half2"),
    *("nv_bfloat16", "nv_bfloat162", "__nv_bfloat16", "__nv_bfloat162"),
)


@rule()
def braces_assigned_to_halves(unit: Unit) -> Iterator[Outcome]:
    source, semantic = unit.source, unit.semantic
    if not unit.files.visible.holding(*_SMALL_FLOATS):
        return

    def takes_list(operand: Span) -> object:
        sign = source.skip_space(operand.end)
        return source.precedes(sign, "=") and source.precedes(sign + 1, "{")

    for target in semantic.expressions_of(_SMALL_FLOATS, takes_list):
        if (kind := semantic.type_of(target)) and unit.is_free(target.start):
            row = unit.tables.name(kind.name)
            name, at = (row.hip if row else kind.name), source.code.index("{", target.end)
            reason = "HIP has several assignments that a bare list could be for."
            yield Change(target, reason, [insertion(at, name)]).for_both(name == kind.name)
