"""Just enough of LLVM's text format, as clang prints it: modules, functions, blocks and calls."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

NAME = r'(?:[-\w.$]+|"[^"]*")'
_LABEL = re.compile(rf"({NAME}):")
_BRANCH_TARGET = re.compile(rf"label %({NAME})")
_GLOBAL_NAME = re.compile(rf"@({NAME})")
_METADATA = re.compile(r",? ![\w.]+ !\d+")
_CALL = re.compile(rf"(?:(%{NAME}) = )?(?:(?:must|no)?tail )?call ")
_CALLEE = re.compile(rf' (?:([@%]{NAME})|asm (?:\w+ )*"([^"]*)", "([^"]*)"|null|undef|poison)\(')
_PIECE = re.compile(r'"[^"]*"|[\[\](){}<>, ]')
_SIMPLE_TYPE = re.compile(r"void|i\d+|half|bfloat|float|double|ptr|metadata|[%<\[{].*")


@dataclass
class Block:
    label: str  # empty for an entry block that has none
    instructions: list[str] = field(default_factory=list)

    def successors(self) -> list[str]:
        return _BRANCH_TARGET.findall(self.instructions[-1])


@dataclass
class Function:
    name: str
    header: str
    blocks: list[Block]

    @property
    def is_kernel(self) -> bool:
        return " amdgpu_kernel " in self.header

    def parameters(self) -> list[str]:
        return bracketed(self.header, self.header.index("(", self.header.index("@")))[0]

    def instructions(self) -> list[str]:
        return [instruction for block in self.blocks for instruction in block.instructions]


@dataclass
class Module:
    types: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)  # name: what follows its `=`
    declarations: dict[str, str] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)  # "#0": its text


class Value(NamedTuple):
    type: str
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


class Call(NamedTuple):
    result: str | None
    type: str
    callee: str  # "@name", "%pointer", or empty for inline assembly
    arguments: list[Value]
    assembly: str | None
    constraints: str | None


def parse_module(text: str) -> Module:
    """Comdats and metadata are left out."""
    module = Module()
    lines = iter(text.split("\n"))
    for line in lines:
        if line.startswith("%"):
            module.types.append(line)
        elif line.startswith("@"):
            name = first_global(line)
            module.variables[name] = line[len(name) + len("@ = ") :]
        elif line.startswith("declare "):
            module.declarations[first_global(line)] = _METADATA.sub("", line)
        elif line.startswith("attributes "):
            module.attributes[line.split()[1]] = line
        elif line.startswith("define "):
            blocks = _parse_blocks(list(iter(lines.__next__, "}")))
            name = first_global(line)
            module.functions[name] = Function(name, _METADATA.sub("", line), blocks)
    return module


def _parse_blocks(lines: list[str]) -> list[Block]:
    blocks = [Block("")]
    for line in lines:
        if line.startswith(("   ", "  ]")):  # the cases of a switch
            blocks[-1].instructions[-1] += " " + _METADATA.sub("", line.strip())
        elif line.startswith("  "):
            blocks[-1].instructions.append(_METADATA.sub("", line[2:]) if "!" in line else line[2:])
        elif label := _LABEL.match(line):
            blocks.append(Block(label[1]))
    return [block for block in blocks if block.instructions]


def first_global(line: str) -> str:
    return globals_in(line)[0]


def globals_in(text: str) -> list[str]:
    return _GLOBAL_NAME.findall(text) if "@" in text else []


def split(text: str, separator: str) -> list[str]:
    """Split at the commas or spaces that lie outside brackets and quotes."""
    parts, start, depth = [], 0, 0
    for piece in _PIECE.finditer(text):
        if piece[0] == separator and depth == 0:
            parts.append(text[start : piece.start()].strip())
            start = piece.end()
        depth += (piece[0] in "([{<") - (piece[0] in ")]}>")
    return [part for part in [*parts, text[start:].strip()] if part]


def bracketed(text: str, opening: int) -> tuple[list[str], int]:
    """The comma-separated items in the bracket at `opening`, and the index after its end."""
    depth = 0
    for piece in _PIECE.finditer(text, opening):
        depth += (piece[0] in "([{<") - (piece[0] in ")]}>")
        if depth == 0:
            return split(text[opening + 1 : piece.start()], ","), piece.end()
    raise ValueError(f"unclosed bracket in {text!r}")


def parse_value(text: str) -> Value:
    """An operand such as `ptr noundef align 4 %p`, without its attributes."""
    words = split(text, " ")
    start = len(words) - 1
    if words[-1].startswith("("):  # a constant expression, such as `getelementptr inbounds (...)`
        start -= 1
        while words[start] in ("inbounds", "nuw", "nsw", "nusw") or "inrange(" in words[start]:
            start -= 1
    return Value(words[0], " ".join(words[start:]))


def parse_call(instruction: str) -> Call | None:
    call = _CALL.match(instruction) if "call " in instruction else None
    callee = call and _CALLEE.search(instruction, call.end() - 1)
    if not call or not callee:
        return None
    words = split(instruction[call.end() : callee.start()], " ")
    result_type = next(word for word in words if _SIMPLE_TYPE.fullmatch(word))
    arguments = [parse_value(item) for item in bracketed(instruction, callee.end() - 1)[0]]
    return Call(call[1], result_type, callee[1] or "", arguments, callee[2], callee[3])


def string_constant(name: str, text: str) -> str:
    data = text.encode(errors="replace") + b"\0"
    escaped = "".join(
        chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\{byte:02X}" for byte in data
    )
    return f'@{name} = private constant [{len(data)} x i8] c"{escaped}"'
