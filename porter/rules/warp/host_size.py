"""The warp size that host code asks a device for."""

from collections.abc import Iterator

from porter.analysis.warp import host
from porter.analysis.warp.builtins import WARP_SIZE, WARP_SIZE_ATTRIBUTES, unexpanded
from porter.analysis.warp.platforms import wavefront_setting
from porter.model import Change, Edit, Outcome
from porter.rules import Stage, rule
from porter.rules.codes import WARP_SIZE_UNPORTED
from porter.syntax.source import Source
from porter.tables import Tables
from porter.unit import Unit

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
    is_c = bool((unit.files.itself | unit.files.includers).where_path(_is_c))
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
    if not unit.files.visible.where(_wraps_query, unit.tables):
        for at in host.indirect_attributes(source):
            yield WARP_SIZE_UNPORTED.at(at, _UNPORTED.format("asks for the warp size indirectly"))


def _is_c(path: str) -> bool:
    return path.endswith(".c")


def _wraps_query(source: Source, tables: Tables) -> bool:
    """Whether the file asks for an attribute that a variable or a parameter names."""
    places = (at for name in host.ATTRIBUTE_QUERIES for at in source.occurrences(name))
    asked = (a for call in map(source.call_at, places) if call for a in call.arguments[1:2])
    return any(not tables.name(source.code_of(attribute)) for attribute in asked)
