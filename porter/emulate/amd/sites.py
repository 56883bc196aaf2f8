"""Put the sites that lockstep.py chooses into a function."""

from collections.abc import Container, Iterator
from dataclasses import replace

from porter.emulate.amd import ir
from porter.emulate.amd.effects import effects_of
from porter.emulate.lockstep import BLOCK_START, Site, place_sites


def add_sites(function: ir.Function, synchronising: Container[str], last_site: int) -> int:
    """Number the function's sites from after `last_site`, and return the new last one."""
    sites = place_sites(effects_of(function, synchronising), function.successors(), last_site)
    for index, block in enumerate(function.blocks):
        block.instructions = [
            new
            for place, instruction in enumerate(block.instructions)
            for new in _with_site(instruction, sites.places.get((index, place)))
        ]
        if first := sites.places.get((index, BLOCK_START)):
            phis = sum(instruction.opcode == "phi" for instruction in block.instructions)
            block.instructions.insert(phis, _call(first))
    return sites.last


def _with_site(instruction: ir.Instruction, site: Site | None) -> Iterator[ir.Instruction]:
    if site and site.kind == "cross_lane":
        start, _, rest = instruction.operands.partition("@llvm.")
        name, _, rest = rest.partition("(")
        comma = "" if rest.startswith(")") else ", "
        yield replace(instruction, operands=f"{start}@llvm.{name}(i32 {site.number}{comma}{rest}")
        return
    if site:
        yield _call(site)
    yield instruction
    if site and site.kind == "enter_call":
        yield ir.parse_instruction("call void @porter_leave_call()")


def _call(site: Site) -> ir.Instruction:
    return ir.parse_instruction(f"call void @porter_{site.kind}(i32 {site.number})")
