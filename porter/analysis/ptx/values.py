"""PTX registers hold plain bits. These are the C++ conversions that keep it so."""

import re
import struct
from typing import NamedTuple

from porter.analysis.ptx.table import PtxType, Untranslatable, types
from porter.syntax.expressions import evaluate

_HEX_FLOAT = re.compile(r"(-?)0(?:[fF]([\da-fA-F]{8})|[dD]([\da-fA-F]{16}))")
_DECIMAL_FLOAT = re.compile(r"-?(?:(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)")
_SUFFIXES = {"unsigned": "u", "int": "", "unsigned long long": "ull", "long long": "ll"}
_TO_BITS = {32: "__float_as_uint", 64: "__double_as_longlong"}
_FROM_BITS = {32: "__uint_as_float", 64: "__longlong_as_double"}


class PtxValue(NamedTuple):
    """A C++ expression.

    A `foreign` one is the user's. nvcc has checked its size and whether it is a float, so all that
    is unknown is its signedness and, at 64 bits, whether it is a pointer. A `constant` stands for
    its value, not its bits.
    """

    text: str
    type: PtxType
    foreign: bool = False
    constant: bool = False


def cast(text: str, cpp: str) -> str:
    return f"({cpp})({text})" if " " in cpp else f"{cpp}({text})"


def read(value: PtxValue, wanted: PtxType, implicit: bool = False) -> str:
    """`value` as a `wanted`. An `implicit` context converts integers and needs no brackets."""
    text, held = value.text, value.type
    if value.constant and (wanted.is_float or wanted.bits == 1):
        return cast(text, wanted.cpp)
    _check(held, wanted)
    if held.is_float != wanted.is_float:
        if wanted.is_float:
            return f"{_FROM_BITS[wanted.bits]}({read(value, types()[f'u{wanted.bits}'], True)})"
        text = f"{_TO_BITS[held.bits]}({text})"
        return text if implicit or wanted.cpp == "unsigned" else cast(text, wanted.cpp)
    if not value.foreign:
        return text if implicit or held.cpp == wanted.cpp else cast(text, wanted.cpp)
    if held.is_float:
        return text if implicit else f"({text})"
    return text if implicit and held.bits < 64 else cast(text, wanted.cpp)


def assignment(target: PtxValue, text: str, produced: PtxType) -> str:
    """The statement that puts `text`, which is a `produced`, in `target`."""
    held = target.type
    _check(held, produced)
    if held.is_float != produced.is_float:
        text = f"{(_FROM_BITS if held.is_float else _TO_BITS)[produced.bits]}({text})"
    if target.foreign and held.bits == 64 and not held.is_float:
        return f"porter::ptx_set({target.text}, {text});"
    return f"{target.text} = {text};"


def _check(held: PtxType, wanted: PtxType) -> None:
    floats = held.is_float or wanted.is_float
    if (held.bits == 1) != (wanted.bits == 1) or (floats and held.bits != wanted.bits):
        raise Untranslatable(f"a .{held.name} register stands where a .{wanted.name} is needed")


def literal(written: str, wanted: PtxType) -> str | None:
    """A PTX constant as C++ of exactly the type `wanted`; `None` if it is no constant."""
    if (real := _real(written)) is not None:
        return _float_literal(real, wanted)
    value = evaluate(written, {"WARP_SZ": 32}.get)
    if value is None:
        return None
    if wanted.bits == 1:
        return "true" if value else "false"
    if wanted.is_float:
        return _float_literal(struct.pack(">d", value % (1 << 64) if value > 0 else value), wanted)
    return _integer_literal(value, wanted, hexadecimal="0x" in written.lower())


def _real(written: str) -> bytes | None:
    """The bytes of a floating-point constant, high byte first."""
    if match := _HEX_FLOAT.fullmatch(written):
        data = bytes.fromhex(match[2] or match[3])
        return bytes([data[0] ^ 0x80]) + data[1:] if match[1] else data
    if len(written) < 400 and _DECIMAL_FLOAT.fullmatch(written):
        return struct.pack(">d", float(written))
    return None


def _float_literal(data: bytes, wanted: PtxType) -> str:
    if wanted.bits not in _FROM_BITS:
        raise Untranslatable(f"a floating-point constant stands where a .{wanted.name} is needed")
    code = {4: ">f", 8: ">d"}
    size = wanted.bits // 8
    (value,) = struct.unpack(code[len(data)], data)
    if len(data) != size:
        try:
            data = struct.pack(code[size], value)
        except OverflowError:
            data = struct.pack(code[size], value * float("inf"))
        (value,) = struct.unpack(code[size], data)
    if not wanted.is_float:
        return _integer_literal(int.from_bytes(data), wanted, hexadecimal=True)
    if value - value != 0:
        return f"{_FROM_BITS[wanted.bits]}(0x{data.hex()})"
    text = repr(value) if size == 8 else f"{float(f'{value:.9g}')!r}f"
    return f"({text})" if text.startswith("-") else text


def _integer_literal(value: int, wanted: PtxType, hexadecimal: bool) -> str:
    value %= 1 << wanted.bits
    is_signed = not wanted.cpp.startswith("unsigned")
    if is_signed and value >> (wanted.bits - 1):
        if wanted.cpp == "int" and value != 1 << 31:
            return f"({value - (1 << 32)})"
        return cast(hex(value), wanted.cpp)
    digits = hex(value) if hexadecimal or value >> (wanted.bits - 1) else str(value)
    return digits + _SUFFIXES[wanted.cpp] if wanted.cpp in _SUFFIXES else cast(digits, wanted.cpp)
