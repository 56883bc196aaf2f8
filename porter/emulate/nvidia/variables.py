"""Global and constant variables, with their initial values, as C++."""

import re
from collections.abc import Callable, Iterator

from porter.emulate.nvidia.ptx import Symbol, Unsupported, size_of
from porter.emulate.nvidia.step import constant, cpp_type

# An address, or some of its bytes: `name`, `generic(name)+4` or `0xFF00(generic(name))`.
_ADDRESS = re.compile(r"(?:(0x\w+)\()?(?:generic\()?([A-Za-z_$%][\w$]*)\)?([-+]\d+)?\)?")


def referred_names(variable: Symbol) -> Iterator[str]:
    matches = (_ADDRESS.fullmatch(value) for value in variable.initializer if not value.isdigit())
    return (match[2] for match in matches if match)


def define(variable: Symbol, label: str, address_of: Callable[[str], str]) -> tuple[str, list[str]]:
    """The definition, and the statements that give it what is not a plain number."""
    type_ = variable.type.rpartition(".")[2]
    size, data, statements = size_of(type_), bytearray(), []
    for text in variable.initializer:
        if not text.isdigit():
            value = _value(text, cpp_type(type_), address_of)
            statements.append(f"put(u64({label}) + {len(data)}, {value});")
        data += (int(text) if text.isdigit() else 0).to_bytes(size, "little")
    values = ",".join(map(str, data.rstrip(b"\0")))
    array = f"u8 {label}[{variable.size + 1}]"  # so that its end is not the start of another
    return f"alignas({variable.alignment}) {array} = {{{values}}};", statements


def _value(text: str, type_: str, address_of: Callable[[str], str]) -> str:
    address = _ADDRESS.fullmatch(text)
    if not address:
        return constant(text, type_)
    try:
        value = f"({address_of(address[2])}{address[3] or ''})"
    except Unsupported:
        value = "0"  # a function of the system's, such as that of a pure virtual one
    mask = int(address[1] or "1", 16)
    return f"{type_}({value} >> {(mask & -mask).bit_length() - 1})"
