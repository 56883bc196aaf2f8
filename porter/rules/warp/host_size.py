"""The warp size that host code asks a device for."""

from collections.abc import Iterator

from porter.model import Change, Code, Edit, Outcome
from porter.rules import Stage, rule
from porter.unit import Unit
from porter.warp import host
from porter.warp.builtins import WARP_SIZE, WARP_SIZE_ATTRIBUTES, unexpanded
from porter.warp.platforms import wavefront_setting

WARP_SIZE_UNPORTED = Code(
    "warp-size-unported",
    "warning",
    "Code may get the warp size, or name a warp intrinsic, in a way that porter cannot rewrite.",
    "HIP answers 64 on gfx9, while ported kernels have 32-thread warps. Launch shapes and buffer"
    " sizes that come from the answer would be wrong.",
    "Use 32 wherever the value must agree with the kernels. Write a pasted name out in full.",
    "int lanes = query_attribute(cudaDevAttrWarpSize);",
)

_UNPORTED = (
    "this {}, which is 64 on gfx9 while ported kernels have 32: use 32 if it sizes their work"
)


@rule(WARP_SIZE, *WARP_SIZE_ATTRIBUTES, *host.ATTRIBUTE_QUERIES, stage=Stage.WARPS)
def host_warp_size(unit: Unit) -> Iterator[Outcome]:
    """Launch shapes and buffer sizes must agree with the kernels."""
    if wavefront_setting(unit):
        return
    source = unit.source
    reason = "Host code must agree with the kernels, whose warps have 32 threads."
    is_c = any(path.endswith(".c") for path in (unit.path, *unit.scope.includers))
    size, needs = (
        ("32", ()) if is_c else (unexpanded(unit, "porter::warp_size"), ("warp:warp_size",))
    )
    for span, holder, certain in host.warp_size_properties(unit):
        if not certain:
            yield WARP_SIZE_UNPORTED.at(span, _UNPORTED.format("may be the device's warp size"))
        elif "(" in source.code_of(holder).lstrip("(") or "++" in source.code_of(holder):
            yield Change(span, reason, [Edit(span, ["((void)", holder, f", {size})"])], needs)
        else:
            yield Change(span, reason, [Edit(span, size)], needs)
    for call in host.warp_size_queries(unit):
        if is_c:
            yield WARP_SIZE_UNPORTED.at(call.name, _UNPORTED.format("asks for the warp size in C"))
        else:
            edit = Edit(call.name, "porter::device_attribute")
            yield Change(call.name, reason, [edit], ["warp:device_attribute"])
    if not _sees_wrapped_query(unit):
        for at in host.indirect_attributes(source):
            yield WARP_SIZE_UNPORTED.at(at, _UNPORTED.format("asks for the warp size indirectly"))


def _sees_wrapped_query(unit: Unit) -> bool:
    for name in host.ATTRIBUTE_QUERIES:
        for source in unit.scope.visible:
            for call in filter(None, map(source.call_at, source.occurrences(name))):
                asked = [source.code_of(argument) for argument in call.arguments[1:2]]
                if asked and not unit.tables.name(asked[0]):
                    return True
    return False
