"""Sizes in words, the same in every view."""

from porter.analysis.sizes.launches import wavefronts
from porter.english import plural
from porter.inventory.records import CuteItem, GpuFunction, LaunchRecord

UNKNOWN = "unknown"


def signature(function: GpuFunction) -> str:
    return f"{function.name}({', '.join(name or '_' for name in function.parameters)})"


def launch_bounds(function: GpuFunction) -> str:
    return ", ".join(UNKNOWN if bound is None else str(bound) for bound in function.launch_bounds)


def shared_memory(function: GpuFunction) -> str:
    static = function.static_shared_bytes
    text = UNKNOWN if static is None else plural(static, "byte")
    if function.dynamic_shared:
        return "dynamic" if static == 0 else f"{text} + dynamic"
    return text


def function_facts(function: GpuFunction) -> list[str]:
    """What is worth saying beyond the signature."""
    facts = [f"launch bounds {launch_bounds(function)}"] if function.launch_bounds else []
    is_python = function.kind.startswith(("cute-", "numba-"))
    if not is_python and (function.is_kernel or function.shared_bytes != 0):
        facts.append(f"shared memory {shared_memory(function)}")
    return facts


def cute_facts(item: CuteItem) -> str:
    if item.kind == "cute-struct":
        return f"fields {', '.join(item.fields) or 'none'}"
    return f"shape {item.shape or UNKNOWN}, stride {item.stride or 'not given'}"


def block(threads: int | None, lanes: int) -> str:
    if threads is None:
        return f"{UNKNOWN} threads/block"
    count = wavefronts(threads, lanes) or 0
    return f"{threads} thread{'s' * (threads != 1)}/block, {plural(count, 'wavefront')}"


def launch_shared_memory(launch: LaunchRecord) -> str:
    return UNKNOWN if launch.shared_bytes is None else plural(launch.shared_bytes, "byte")


def short_bytes(count: int) -> str:
    """As in `4.3 KB`, with 1,024 bytes to the KB, as AMD counts LDS."""
    if count < 1024:
        return f"{count} B"
    tenths = (count * 10 + 512) // 1024
    return f"{tenths // 10}.{tenths % 10}".removesuffix(".0") + " KB"
