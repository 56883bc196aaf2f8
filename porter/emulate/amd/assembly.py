"""The inline assembly that ROCm's own headers hold. Any other is unsupported when it is reached."""

import re

from porter.emulate.amd.emitter import Emitter, bit_width
from porter.emulate.amd.ir import Call, Value

_WAIT = re.compile(r"s_wait|s_nop|s_sleep|buffer_(?:wb|inv|gl\d_inv)")
_LOAD = re.compile(r"(?:flat|global|ds)_(?:load|read)_(\w+) \$0, \$1(?!.*(?:offset|\$))")
_STORE = re.compile(r"(?:flat|global|ds)_(?:store|write)_(\w+) \$0, \$1(?!.*(?:offset|\$))")
_WIDTH = re.compile(r"([su]?)(byte|short)|dword(?:x([24]))?|([biu])(8|16|32|64|128)")


def _instructions(call: Call) -> list[str]:
    """Without those that only wait."""
    text = re.sub(r"\\([0-9A-F]{2})", lambda code: chr(int(code[1], 16)), call.assembly or "")
    lines = (line.partition(";")[0].strip() for line in text.split("\n"))
    return [line for line in lines if line and not _WAIT.match(line)]


def is_fence(call: Call) -> bool:
    return not _instructions(call) and "~{memory}" in (call.constraints or "")


def accesses_memory(call: Call) -> bool:
    return any(_LOAD.match(line) or _STORE.match(line) for line in _instructions(call))


def rewrite_assembly(call: Call, out: Emitter) -> None:
    instructions = _instructions(call)
    if not instructions:
        handled = _pass_operands_through(call, out)
    else:
        handled = len(instructions) == 1 and _rewrite_instruction(instructions[0], call, out)
    if not handled:
        out.unsupported(call, f"inline assembly `{'; '.join(instructions)}`")


def _pass_operands_through(call: Call, out: Emitter) -> bool:
    """An empty statement, which only hides values from the optimiser."""
    if not call.result:
        return True
    inputs = [
        c for c in (call.constraints or "").split(",") if c.startswith("=*") or c[0] not in "=~"
    ]
    tied = {int(c): value for c, value in zip(inputs, call.arguments, strict=True) if c.isdigit()}
    if not tied:
        return False
    out.define(call.result, tied[0] if bit_width(call.type) else _structure(call.type, tied, out))
    return True


def _rewrite_instruction(instruction: str, call: Call, out: Emitter) -> bool:
    if instruction.startswith("v_mad_u64_u32 $0, $1, $2, $3, $4"):  # rocRAND, which ignores $1
        a, b, c = (out.reinterpret(argument, "i64") for argument in call.arguments)
        product = out.compute("i64", f"mul {a}, {b.text}")
        total = out.compute("i64", f"add {product}, {c.text}")
        out.define(call.result, _structure(call.type, {0: total}, out))
        return True
    access = _LOAD.match(instruction) or _STORE.match(instruction)
    width = access and _WIDTH.fullmatch(access[1])
    if not access or not width:
        return False
    type_ = f"i{width[5] or {'byte': 8, 'short': 16}.get(width[2], 32 * int(width[3] or 1))}"
    address = out.reinterpret(call.arguments[0], "ptr")
    if access.re is _STORE:
        out.lines.append(
            f"store volatile {out.reinterpret(call.arguments[1], type_)}, {address}, align 1"
        )
    else:
        loaded = out.compute(type_, f"load volatile {type_}, {address}, align 1")
        out.define(
            call.result, out.reinterpret(loaded, call.type, width[1] == "s" or width[4] == "i")
        )
    return True


def _structure(type_: str, fields: dict[int, Value], out: Emitter) -> Value:
    whole = Value(type_, "zeroinitializer")
    for index, value in fields.items():
        whole = out.compute(type_, f"insertvalue {whole}, {value}, {index}")
    return whole
