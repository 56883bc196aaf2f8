"""What kind of value each register holds, so that `porter compare` knows what a store wrote."""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntFlag

from porter.emulate.nvidia.ptx import Instruction, Symbol
from porter.emulate.nvidia.step import is_float

# These pass values on whole; those keep a float's bits, as in taking its sign.
_MOVES = ("mov", "selp", "slct", "shfl", "prmt")
_ON_BITS = ("and", "or", "xor", "shl", "shr", "shf", "bfi", "lop3", "min", "max")
_LOADS = ("ld", "ldu", "atom")
_NO_RESULT = ("st", "red", "bra", "brx", "call", "bar", "barrier", "cp", "setp", "testp")


class Tag(IntFlag):
    """Each program checks these against runtime/comparing/tags.h."""

    HALF = 1
    BFLOAT = 2
    SINGLE = 4
    DOUBLE = 8
    ROUNDED = 16  # an integer that comes from a float
    MOVED = 32  # read from memory, so that its type is unknown
    STORED = 64
    TIMED = 128  # comes from a clock


_FORMATS = {
    "f16": Tag.HALF,
    "bf16": Tag.BFLOAT,
    "f32": Tag.SINGLE,
    "tf32": Tag.SINGLE,
    "f64": Tag.DOUBLE,
}


def tag_of_type(type_: str) -> Tag:
    return _FORMATS.get(type_.removesuffix("x2"), Tag(0))


def _own_tag(instruction: Instruction) -> Tag:
    types = [word for word in instruction.modifiers if word[0] in "bsuft" and word[-1].isdigit()]
    if not types or not instruction.operands or instruction.opcode in _NO_RESULT:
        return Tag(0)
    if instruction.operands[-1].text.startswith(("%clock", "%globaltimer")):
        return Tag.TIMED
    if instruction.opcode == "cvt" and not is_float(types[0]) and is_float(types[-1]):
        return Tag.ROUNDED
    return tag_of_type(types[0]) or (Tag.MOVED if instruction.opcode in _LOADS else Tag(0))


def computed_formats(instructions: Iterable[Instruction]) -> Tag:
    """What a moved value may be, if it went through shared or local memory on its way."""
    found = Tag(0)
    for instruction in instructions:
        if instruction.opcode not in (*_MOVES, *_LOADS):
            found |= _own_tag(instruction)
    return found


def register_tags(instructions: Iterable[Instruction]) -> dict[Symbol | None, Tag]:
    tags: dict[Symbol | None, Tag] = defaultdict(lambda: Tag(0))
    flows: dict[Symbol | None, list[tuple[Symbol | None, Tag]]] = defaultdict(list)
    for instruction in instructions:
        if instruction.opcode in _NO_RESULT or not instruction.operands:
            continue
        result, *operands = instruction.operands
        own = _own_tag(instruction)
        passed = Tag.TIMED if own else _passed_on(instruction)
        passed = Tag(0) if instruction.opcode in _LOADS else passed
        for target in map(instruction.scope.get, result.names()):
            if target and target.type != "pred":
                tags[target] |= own
                for name in (name for operand in operands for name in operand.names()):
                    flows[instruction.scope.get(name)].append((target, passed))
    pending = list(tags)
    while pending:
        source = pending.pop()
        for target, passed in flows[source]:
            if tags[source] & passed & ~tags[target]:
                tags[target] |= tags[source] & passed
                pending.append(target)
    return tags


def _passed_on(instruction: Instruction) -> Tag:
    if instruction.opcode in _MOVES:
        return ~Tag(0)
    if instruction.opcode in _ON_BITS or instruction.opcode == "cvt":
        return ~Tag.MOVED
    return Tag.ROUNDED | Tag.TIMED
