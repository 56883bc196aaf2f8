"""Rewrite one instruction of the GPU's code so that a CPU gives the same result."""

import re
from dataclasses import replace

from porter.emulate.amd import integers, ir
from porter.emulate.amd.assembly import rewrite_assembly
from porter.emulate.amd.emitter import Emitter
from porter.emulate.amd.floats import Floats
from porter.emulate.amd.intrinsics import rewrite_intrinsic

_ADDRESS_SPACE = re.compile(r"(?:,? |^)addrspace\(\d+\)")
_POINTER_SUFFIXES = re.compile(r"@llvm\.[\w.]+")
_ATTRIBUTE_GROUP = re.compile(r" #\d+$")
_SCOPE = re.compile(r' syncscope\("[^"]*"\)')
_WIDE_ALIGNMENT = re.compile(r"\balign (?:16|32|64|128|256)\b")


def flatten_pointers(text: str) -> str:
    """The CPU has one address space."""
    if "addrspace" in text:
        text = _ADDRESS_SPACE.sub("", text).replace("addrspacecast", "bitcast")
    if "@llvm." in text:
        text = _POINTER_SUFFIXES.sub(lambda name: re.sub(r"\.p\d+\b", ".p0", name[0]), text)
    return text


def rewrite_instruction(instruction: ir.Instruction, floats: Floats, out: Emitter) -> None:
    if (flat := flatten_pointers(instruction.operands)) != instruction.operands:
        instruction = replace(instruction, operands=flat)
    opcode = instruction.opcode
    if floats.rewrite(instruction):
        return
    if instruction.call:
        _rewrite_call(instruction, instruction.call, out)
    elif opcode == "addrspacecast":
        out.lines.append(str(replace(instruction, opcode="bitcast")))
    elif opcode == "unreachable":
        out.lines += ["call void @porter_unreachable()", opcode]
    elif opcode == "fence":
        pass  # one thread runs at a time
    elif opcode in ("atomicrmw", "cmpxchg") or "atomic" in instruction.flags:
        out.lines.append(_SCOPE.sub("", str(instruction)))
    elif opcode in ("load", "store"):
        out.lines.append(_unaligned(str(instruction)))
    elif rewrite := integers.REWRITES.get(opcode):
        out.define(instruction.result, rewrite(instruction, out))
    else:
        out.lines.append(str(instruction))


def _rewrite_call(instruction: ir.Instruction, call: ir.Call, out: Emitter) -> None:
    if call.assembly is not None:
        rewrite_assembly(call, out)
    elif not (call.callee.startswith("@llvm.") and rewrite_intrinsic(call, out)):
        plain = _ATTRIBUTE_GROUP.sub("", str(instruction))
        out.lines.append(_unaligned(plain) if call.callee.startswith("@llvm.mem") else plain)


def _unaligned(instruction: str) -> str:
    """AMD GPUs load a vector from any address, where some CPU instructions would fault."""
    return _WIDE_ALIGNMENT.sub("align 8", instruction)
