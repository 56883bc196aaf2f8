"""Write new instructions, and keep the declarations and constants that they need."""

import re

from porter.emulate.amd.ir import Call, Value, string_constant

_FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
_VECTOR = re.compile(r"<(\d+) x (.+)>")


def bit_width(type_: str) -> int:
    """0 for a type that is no number, vector or pointer."""
    if vector := _VECTOR.fullmatch(type_):
        return int(vector[1]) * bit_width(vector[2])
    if type_.startswith("i"):
        return int(type_[1:])
    return 64 if type_ == "ptr" else _FLOAT_BITS.get(type_, 0)


def constant(type_: str, number: int | str) -> str:
    if vector := _VECTOR.fullmatch(type_):
        return "<" + ", ".join([f"{vector[2]} {number}"] * int(vector[1])) + ">"
    return str(number)


def element(type_: str) -> str:
    vector = _VECTOR.fullmatch(type_)
    return vector[2] if vector else type_


def with_element(type_: str, new: str) -> str:
    vector = _VECTOR.fullmatch(type_)
    return f"<{vector[1]} x {new}>" if vector else new


def suffix(type_: str) -> str:
    """A type as it is spelled in the name of an intrinsic."""
    if vector := _VECTOR.fullmatch(type_):
        return f"v{vector[1]}{suffix(vector[2])}"
    return (
        "bf16" if type_ == "bfloat" else f"f{_FLOAT_BITS[type_]}" if type_ in _FLOAT_BITS else type_
    )


class Emitter:
    """One for each module."""

    def __init__(self) -> None:
        self.lines: list[str] = []  # the block that is being written
        self.declarations: dict[str, str] = {}
        self.constants: list[str] = []
        self._count = 0

    def new_name(self) -> str:
        self._count += 1
        return f"%porter.{self._count}"

    def compute(self, type_: str, expression: str) -> Value:
        name = self.new_name()
        self.lines.append(f"{name} = {expression}")
        return Value(type_, name)

    def cast(self, opcode: str, value: Value, type_: str) -> Value:
        if value.type == type_:
            return value
        return self.compute(type_, f"{opcode} {value} to {type_}")

    def call(self, type_: str, name: str, arguments: list[Value]) -> Value:
        types = ", ".join(argument.type for argument in arguments)
        self.declarations[name] = f"declare {type_} @{name}({types})"
        expression = f"call {type_} @{name}({', '.join(map(str, arguments))})"
        if type_ != "void":
            return self.compute(type_, expression)
        self.lines.append(expression)
        return Value("void", "")

    def reinterpret(self, value: Value, type_: str, signed: bool = False) -> Value:
        """The same bits as another type, cut or extended to fit."""
        if value.type == type_:
            return value
        have, want = bit_width(value.type), bit_width(type_)
        steps = [
            ("ptrtoint" if value.type == "ptr" else "bitcast", f"i{have}"),
            ("trunc" if want < have else "sext" if signed else "zext", f"i{want}"),
            ("inttoptr" if type_ == "ptr" else "bitcast", type_),
        ]
        for opcode, step in steps:
            value = self.cast(opcode, value, step)
        return value

    def define(self, name: str | None, value: Value) -> None:
        """Give a value the name that the instruction it replaces had."""
        if name:
            self.lines.append(f"{name} = select i1 true, {value}, {value}")

    def unsupported(self, call: Call, what: str) -> None:
        name = f"porter.unsupported.{len(self.constants)}"
        self.constants.append(string_constant(name, what))
        self.call("void", "porter_unsupported", [Value("ptr", f"@{name}")])
        self.define(call.result, Value(call.type, "zeroinitializer"))
