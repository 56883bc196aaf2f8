"""What each instruction means to the other lanes of its wavefront."""

import re
from collections import Counter
from collections.abc import Container
from enum import Flag, auto

from porter.emulate import assembly, ir
from porter.emulate.intrinsics import FENCES, runtime_function

INDIRECT = "<indirect>"  # stands for every function whose address is taken

_OPCODE = re.compile(rf"(?:(%{ir.NAME}) = )?(\w+)( atomic| volatile)?")
_LOCAL_NAME = re.compile(rf"%{ir.NAME}")
_ADDRESS = re.compile(r"(?:, |atomicrmw [\w ]+? )ptr addrspace\((\d+)\) ")
_SHARED_SPACE, _UNSHARED_SPACES = "3", ("4", "5")  # the latter are constant and private memory


class Effect(Flag):
    READ = auto()
    WRITE = auto()
    SHARED_READ = auto()
    SHARED_WRITE = auto()
    OPAQUE = auto()  # a call that may touch memory, but does not synchronise
    ORDERED_READ = auto()  # volatile or atomic
    ORDERED_WRITE = auto()
    ORDERED_UPDATE = auto()
    FENCE = auto()
    CROSS_LANE = auto()
    CALL = auto()  # of a function that synchronises


NOTHING = Effect(0)
SHARED = Effect.SHARED_READ | Effect.SHARED_WRITE
ORDINARY = Effect.READ | Effect.WRITE | SHARED | Effect.OPAQUE
SYNCHRONISING = ~ORDINARY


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
    if opcode in ("load", "store", "atomicrmw"):
        address = _ADDRESS.search(instruction)
        space = address and address[1]
        if space in _UNSHARED_SPACES:
            return NOTHING
        if opcode == "atomicrmw" and mentions[result] > 1:  # nothing can wait on an unused result
            return Effect.ORDERED_UPDATE
        if ordered:
            return Effect.ORDERED_READ if opcode == "load" else Effect.ORDERED_WRITE
        if space == _SHARED_SPACE:
            return Effect.SHARED_READ if opcode == "load" else Effect.SHARED_WRITE
        return Effect.READ if opcode == "load" else Effect.WRITE
    if opcode == "cmpxchg":
        return Effect.ORDERED_UPDATE
    if opcode == "fence":
        return Effect.FENCE
    call = ir.parse_call(instruction)
    return _call_effect(call, synchronising) if call else NOTHING


def _call_effect(call: ir.Call, synchronising: Container[str]) -> Effect:
    if call.assembly is not None:
        if assembly.accesses_memory(call):
            return Effect.ORDERED_WRITE if call.type == "void" else Effect.ORDERED_READ
        return Effect.FENCE if assembly.is_fence(call) else NOTHING
    name = call.callee[1:] if call.callee.startswith("@") else INDIRECT
    if name in FENCES:
        return Effect.FENCE
    if name.startswith("llvm."):
        function = runtime_function(name)
        if function and function.cross_lane:
            return Effect.CROSS_LANE
        return _copy_effect(name) if name.startswith("llvm.mem") or ".atomic." in name else NOTHING
    return Effect.CALL if name in synchronising else Effect.OPAQUE


def _copy_effect(name: str) -> Effect:
    """From the address spaces in a name such as llvm.memcpy.p3.p1.i64: written, then read."""
    effect = NOTHING
    kinds = ((Effect.SHARED_WRITE, Effect.WRITE), (Effect.SHARED_READ, Effect.READ))
    for space, (shared, other) in zip(re.findall(r"\.p(\d+)", name), kinds, strict=False):
        if space not in _UNSHARED_SPACES:
            effect |= shared if space == _SHARED_SPACE else other
    return effect
