"""Give each __shared__ variable a fixed address in one window of the CPU's memory."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from porter.emulate import ir
from porter.emulate.emitter import bit_width
from porter.emulate.linking import is_declaration, is_shared

# Low, because device code may keep a shared address in 32 bits.
WINDOW_START = 0x4000_0000
# A GPU does not fault on an access a little outside shared memory, so the window has margins.
_MARGIN = 0x4_0000
DYNAMIC_START = WINDOW_START + _MARGIN


class Placement(NamedTuple):
    address: int
    size: int


def pointer(address: int) -> str:
    return f"inttoptr (i64 {address} to ptr)"


def place_shared_variables(modules: Iterable[ir.Module]) -> tuple[dict[str, Placement], int]:
    """Take them out of their modules. Returns where each went, and the window's size."""
    placements = {}
    end = DYNAMIC_START + _MARGIN
    for module in modules:
        types = dict(line.split(" = type ", 1) for line in module.types)
        for name in [name for name, text in module.variables.items() if is_shared(text)]:
            text = module.variables.pop(name)
            if is_declaration(text):
                placements[name] = Placement(DYNAMIC_START, 0)
                continue
            size, alignment = _layout(variable_type(text), types)
            if stated := re.search(r", align (\d+)", text):
                alignment = max(alignment, int(stated[1]))
            placements[name] = Placement(_round_up(end, alignment), size)
            end = placements[name].address + size
    return placements, end + _MARGIN - WINDOW_START


def variable_type(text: str) -> str:
    """Of a variable's definition: the word after `global` or `constant`."""
    return ir.split(re.split(r"\b(?:global|constant) ", text, maxsplit=1)[1][:2000], " ")[0].rstrip(
        ","
    )


def _layout(type_: str, types: dict[str, str]) -> tuple[int, int]:
    """Size and alignment."""
    type_ = types.get(type_, type_)
    if array := re.fullmatch(r"\[(\d+) x (.*)\]", type_):
        size, alignment = _layout(array[2], types)
        return int(array[1]) * size, alignment
    if type_.endswith(("}", "}>")):
        size, alignment = 0, 1
        for member in ir.bracketed(type_, type_.index("{"))[0]:
            member_size, member_alignment = _layout(member, types)
            if type_.startswith("<"):  # packed
                member_alignment = 1
            size = _round_up(size, member_alignment) + member_size
            alignment = max(alignment, member_alignment)
        return _round_up(size, alignment), alignment
    bits = 64 if type_.startswith("ptr") else bit_width(type_)
    size = 1 << ((bits + 7) // 8 - 1).bit_length()
    return size, size


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment
