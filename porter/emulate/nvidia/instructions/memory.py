"""Loads, stores, atomics and addresses. One thread runs at a time, so memory needs no ordering."""

import re

from porter.emulate.nvidia.instructions.floats import lanes_of
from porter.emulate.nvidia.instructions.integers import LOGIC
from porter.emulate.nvidia.instructions.registry import rule
from porter.emulate.nvidia.ptx import Operand, Unsupported, size_of
from porter.emulate.nvidia.step import Step, cpp_type, is_float

_SPACES = (
    "global",
    "shared",
    "shared::cta",
    "local",
    "const",
    "param",
    "param::func",
    "param::entry",
)
_HINT = re.compile(
    r"weak|volatile|mmio|relaxed|acquire|release|acq_rel|sc|cta|cluster|gpu|gl|sys"
    r"|nc|ca|cg|cs|lu|cv|wb|wt|L[12](?:::\w+)?"
)
_UPDATES = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in LOGIC.items()},
    "add": "{0} + {1}",
    "min": "least({0}, {1})",
    "max": "greatest({0}, {1})",
    "inc": "atomic_inc({0}, {1})",
    "dec": "atomic_dec({0}, {1})",
    "exch": "{1}",
    "cas": "{0} == {1} ? {2} : {0}",
}


def _space(step: Step) -> str:
    step.ignore(_HINT.fullmatch)
    return step.take(*_SPACES).partition(":")[0]


def _elements(step: Step, place: int) -> tuple[Operand, ...]:
    operand = step.operands[place]
    is_vector = step.take("v2", "v4", "v8") or len(operand.items) == 1
    return operand.items if is_vector else (operand,)


def _access(step: Step, place: int, space: str, count: int, statements: list[str]) -> str:
    """The statements find the address in `at`. Parameters are only as aligned as the host's are."""
    address = step.address(place)
    if space != "param":
        address = f"aligned({address}, {count * size_of(step.type)})"
    return f"{{ const u64 at = {address}; {' '.join(statements)} }}"


@rule("ld ldu")
def _load(step: Step) -> str:
    space, elements, size = _space(step), _elements(step, 0), size_of(step.type)
    loads = [
        step.write(f"get<{cpp_type(step.type)}>(at + {index * size})", place=element)
        for index, element in enumerate(elements)
    ]
    return _access(step, 1, space, len(elements), loads)


@rule("st")
def _store(step: Step) -> str:
    space, elements, size = _space(step), _elements(step, 1), size_of(step.type)
    stores = []
    for index, element in enumerate(elements):
        if element.text == "_":
            continue
        address = f"at + {index * size}"
        stores.append(f"put({address}, {step.read(element)});")
        if space in ("", "global"):
            stores.append(step.context.note_store(address, size, step.type, element, step))
    return _access(step, 0, space, len(elements), stores)


@rule("atom red")
def _atomic(step: Step) -> str:
    space, name, size = _space(step), step.take(*_UPDATES), size_of(step.type)
    place = 1 if step.opcode == "atom" else 0
    given = step.operands[place + 1 : place + (3 if name == "cas" else 2)]
    parts = [(step.operands[0], given)]
    if step.take("v2", "v4", "v8"):
        targets = step.operands[0].items if place else given[0].items
        parts = [(t, (value,)) for t, value in zip(targets, given[0].items, strict=True)]
    step.take("noftz")
    statements = []
    for index, (target, operands) in enumerate(parts):
        address, type_ = f"at + {index * size}", cpp_type(step.type)
        new = _updated(step, name, space, [step.read(operand) for operand in operands])
        statements.append(f"{{ const {type_} old = get<{type_}>({address}); put({address}, {new});")
        if space != "shared":
            statements.append(step.context.note_store(address, size, step.type, operands[-1], step))
        statements.append(f"{step.write('old', place=target) if place else ''} }}")
    return _access(step, place, space, len(parts), statements)


def _updated(step: Step, name: str, space: str, values: list[str]) -> str:
    """What an atomic makes of `old`."""
    if not is_float(step.type):
        return f"{cpp_type(step.type)}({_UPDATES[name].format('old', *values)})"
    if name != "add":
        raise Unsupported
    flush = "ftz" if step.type == "f32" and space != "shared" else ""
    pairs = zip(lanes_of("old", step.type), lanes_of(values[0], step.type), strict=True)
    sums = [f"{flush}(add({flush}({a}), {flush}({b}), rn))" for a, b in pairs]
    return f"u32({sums[0]}.bits | u32({sums[1]}.bits) << 16)" if sums[1:] else sums[0]


@rule("cvta")
def _convert_address(step: Step) -> str:
    step.take("to")
    _space(step)
    return step.write(step.read(1))


@rule("isspacep")
def _is_in_space(step: Step) -> str:
    pointer = f"(void*){step.read(1, 'u64')}"
    shared, local = f"is_shared({pointer})", f"is_private({pointer})"
    tests = {"shared": shared, "local": local, "global": f"!{shared} && !{local}"}
    return step.write(tests[_space(step)], "pred")


@rule("cp")
def _copy(step: Step) -> str:
    if not step.take("async"):
        raise Unsupported
    if step.take("commit_group", "wait_group", "wait_all"):
        return ";"
    if step.take("mbarrier") and step.take("arrive"):
        _space(step)
        # The copies are done. Without .noinc, the arrival would only undo its own increment.
        return f"mbarrier_arrive({step.address(0)}, 1, false);" if step.take("noinc") else ";"
    has_policy = "L2::cache_hint" in step.modifiers
    _space(step), _space(step)
    size = given = step.read(2, "u32")
    for limit in step.operands[3 : len(step.operands) - has_policy]:
        register = step.register(limit)
        is_switch = register and register.type == "pred"
        given = f"{step.read(limit, 'pred')} ? 0 : {size}" if is_switch else step.read(limit, "u32")
    return f"copy_async({step.address(0)}, {step.address(1)}, {size}, {given});"


@rule("mbarrier")
def _barrier_in_memory(step: Step) -> str:
    _space(step)
    name = step.take("init", "inval", "arrive", "arrive_drop", "test_wait", "try_wait")
    if name == "init":
        return f"mbarrier_init({step.address(0)}, {step.read(1, 'u32')});"
    if name.startswith("arrive"):
        step.take("noComplete")
        count = step.read(2, "u32") if step.operands[2:] else "1"
        return step.write(f"mbarrier_arrive({step.address(1)}, {count}, {int(name != 'arrive')})")
    if name.endswith("wait"):
        parity = (
            step.read(2, "u32") if step.take("parity") else f"bits<Mbarrier>({step.read(2)}).phase"
        )
        return step.write(f"mbarrier_is_past({step.address(1)}, {parity})", "pred")
    return ";"


@rule("alloca")
def _allocate_on_stack(step: Step) -> str:
    return step.write(f"u64(__builtin_alloca({step.read(1)}))")


@rule("membar fence prefetch prefetchu applypriority discard")
def _hint(step: Step) -> str:
    _space(step)
    return ";"


@rule("createpolicy")
def _cache_policy(step: Step) -> str:
    step.take("fractional", "range", "cvt")
    _space(step)
    return step.write("0")
