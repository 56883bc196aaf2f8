"""What each instruction means to the other lanes of its wavefront."""

import re
from collections import Counter
from collections.abc import Container
from enum import Enum, auto

from porter.emulate import assembly, ir
from porter.emulate.intrinsics import FENCES, runtime_function

INDIRECT = "<indirect>"  # stands for every function whose address is taken

_OPCODE = re.compile(rf"(?:(%{ir.NAME}) = )?(\w+)( atomic| volatile)?")
_LOCAL_NAME = re.compile(rf"%{ir.NAME}")
_UNSHARED = re.compile(r", ptr addrspace\([45]\) ")  # constant and private memory


class Effect(Enum):
    NONE = auto()
    MEMORY = auto()  # an ordinary access: programs may not rely on its order between lanes
    ORDERED_READ = auto()  # volatile or atomic
    ORDERED_WRITE = auto()
    ORDERED_UPDATE = auto()
    FENCE = auto()
    CROSS_LANE = auto()
    CALL = auto()  # of a function that synchronises

    @property
    def synchronises(self) -> bool:
        return self not in (Effect.NONE, Effect.MEMORY)


def effects_of(function: ir.Function, synchronising: Container[str]) -> list[list[Effect]]:
    """The effect of each instruction, block by block."""
    text = "\n".join(function.instructions())
    mentions = Counter(_LOCAL_NAME.findall(text) if "atomicrmw" in text else ())
    return [
        [_effect(instruction, synchronising, mentions) for instruction in block.instructions]
        for block in function.blocks
    ]


def _effect(instruction: str, synchronising: Container[str], mentions: Counter[str]) -> Effect:
    start = _OPCODE.match(instruction)
    assert start, instruction
    result, opcode, ordered = start.groups()
    if opcode in ("load", "store"):
        if _UNSHARED.search(instruction):
            return Effect.NONE
        if not ordered:
            return Effect.MEMORY
        return Effect.ORDERED_READ if opcode == "load" else Effect.ORDERED_WRITE
    if opcode == "atomicrmw":  # nothing can wait on a result that it throws away
        return Effect.ORDERED_UPDATE if mentions[result] > 1 else Effect.MEMORY
    if opcode == "cmpxchg":
        return Effect.ORDERED_UPDATE
    if opcode == "fence":
        return Effect.FENCE
    call = ir.parse_call(instruction)
    return _call_effect(call, synchronising) if call else Effect.NONE


def _call_effect(call: ir.Call, synchronising: Container[str]) -> Effect:
    if call.assembly is not None:
        if assembly.accesses_memory(call):
            return Effect.ORDERED_WRITE if call.type == "void" else Effect.ORDERED_READ
        return Effect.FENCE if assembly.is_fence(call) else Effect.NONE
    name = call.callee[1:] if call.callee.startswith("@") else INDIRECT
    if name in FENCES:
        return Effect.FENCE
    if name.startswith("llvm."):
        function = runtime_function(name)
        if function and function.cross_lane:
            return Effect.CROSS_LANE
        return Effect.MEMORY if name.startswith("llvm.mem") or ".atomic." in name else Effect.NONE
    return Effect.CALL if name in synchronising else Effect.MEMORY
