"""Rewrite one instruction of the GPU's code so that a CPU gives the same result."""

import re

from porter.emulate import ir
from porter.emulate.assembly import rewrite_assembly
from porter.emulate.emitter import Emitter, constant, suffix, with_element
from porter.emulate.intrinsics import rewrite_intrinsic

_ADDRESS_SPACE = re.compile(r",? addrspace\(\d+\)")
_POINTER_SUFFIXES = re.compile(r"@llvm\.[\w.]+")
_ATTRIBUTE_GROUP = re.compile(r" #\d+$")
_SCOPE = re.compile(r'(?: syncscope\("[^"]*"\))?( (?:monotonic|acquire|release|acq_rel|seq_cst)\b)')
_WIDE_ALIGNMENT = re.compile(r"\balign (?:16|32|64|128|256)\b")
_TYPE = r"(<\d+ x \w+>|\w+)"
_DIVISION = re.compile(rf"(%{ir.NAME}) = ([su])(div|rem)(?: exact)? {_TYPE} (.*)")
_TO_INTEGER = re.compile(rf"(%{ir.NAME}) = (fpto[su]i) {_TYPE} (.*) to {_TYPE}$")


def flatten_pointers(text: str) -> str:
    """The CPU has one address space."""
    if "addrspace" in text:
        text = _ADDRESS_SPACE.sub("", text).replace("addrspacecast", "bitcast")
    if "@llvm." in text:
        text = _POINTER_SUFFIXES.sub(lambda name: re.sub(r"\.p\d+\b", ".p0", name[0]), text)
    return text


def rewrite_instruction(instruction: str, out: Emitter) -> None:
    instruction = flatten_pointers(instruction)
    if call := ir.parse_call(instruction):
        if call.assembly is not None:
            rewrite_assembly(call, out)
        elif not (call.callee.startswith("@llvm.") and rewrite_intrinsic(call, out)):
            plain = _ATTRIBUTE_GROUP.sub("", instruction)
            out.lines.append(_unaligned(plain) if call.callee.startswith("@llvm.mem") else plain)
    elif instruction == "unreachable":
        out.lines += ["call void @porter_unreachable()", instruction]
    elif instruction.startswith("fence "):
        pass  # one thread runs at a time
    elif "atomic" in instruction or "cmpxchg" in instruction:
        out.lines.append(_SCOPE.sub(r"\1", instruction))
    elif instruction.startswith("store ") or " = load " in instruction:
        out.lines.append(_unaligned(instruction))
    elif division := _DIVISION.match(instruction):
        _divide_without_trapping(division, out)
    elif conversion := _TO_INTEGER.match(instruction):
        _convert_with_saturation(conversion, out)
    else:
        out.lines.append(instruction)


def _unaligned(instruction: str) -> str:
    """AMD GPUs load a vector from any address, where some CPU instructions would fault."""
    return _WIDE_ALIGNMENT.sub("align 8", instruction)


def _divide_without_trapping(division: re.Match[str], out: Emitter) -> None:
    """A GPU gives some value for x / 0 and INT_MIN / -1, and idle threads often compute them."""
    result, sign, operation, type_, operands = division.groups()
    dividend, divisor = ir.split(operands, ",")
    if divisor.startswith("%"):
        flags = with_element(type_, "i1")
        unsafe = out.compute(flags, f"icmp eq {type_} {divisor}, zeroinitializer")
        if sign == "s":
            bits = int(re.findall(r"i(\d+)", type_)[0])
            least = out.compute(
                flags, f"icmp eq {type_} {dividend}, {constant(type_, -(2 ** (bits - 1)))}"
            )
            minus_one = out.compute(flags, f"icmp eq {type_} {divisor}, {constant(type_, -1)}")
            overflow = out.compute(flags, f"and {least}, {minus_one.text}")
            unsafe = out.compute(flags, f"or {unsafe}, {overflow.text}")
        divisor = out.compute(
            type_, f"select {unsafe}, {type_} {constant(type_, 1)}, {type_} {divisor}"
        ).text
    out.lines.append(f"{result} = {sign}{operation} {type_} {dividend}, {divisor}")


def _convert_with_saturation(conversion: re.Match[str], out: Emitter) -> None:
    """A GPU clamps a float that is out of an int's range, and turns NaN into 0."""
    result, opcode, source, operand, target = conversion.groups()
    if target != with_element(target, "i32"):  # other widths are built from this one
        out.lines.append(conversion[0])
        return
    name = f"llvm.{opcode}.sat.{suffix(target)}.{suffix(source)}"
    out.define(result, out.call(target, name, [ir.Value(source, operand)]))
