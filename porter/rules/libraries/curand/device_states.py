"""Generator states in device variables. cuRAND's are plain structs; hipRAND's have constructors."""

from collections.abc import Iterator

from porter.analysis.raw_storage import in_raw_storage, objects_after
from porter.model import Change, Outcome
from porter.rules import rule
from porter.unit import Unit

_BINDING = "static constexpr auto& {0} = {0}_room.value;"


@rule("__device__", "__constant__")
def device_generators(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if not unit.files.visible.including("curand_kernel.h"):
        return
    for at in (*source.occurrences("__device__"), *source.occurrences("__constant__")):
        objects = None if source.function_at(at.start) else objects_after(unit, at)
        if objects and all(
            each.name.startswith("curandState") and not (each.record or each.pointers)
            for each in objects.types
        ):
            yield Change(
                at,
                "clang runs no constructor for a device variable, and hipRAND's states have one.",
                [in_raw_storage(unit, objects, "unconstructed", _BINDING)],
                ["language:unconstructed"],
            )
