"""Write the tables that runtime/program.h describes."""

import re
from collections.abc import Iterable

from porter.emulate import ir
from porter.emulate.instructions import flatten_pointers
from porter.emulate.linking import source_name
from porter.emulate.shared_memory import (
    DYNAMIC_START,
    WINDOW_START,
    Placement,
    pointer,
    variable_type,
)
from porter.targets import Target

_ONLY_DEREFERENCED = re.compile(r"ptr addrspace\(1\) .*(?:nocapture|captures\(none\))")
_SYMBOL = "{ ptr, ptr, i64, i64 }"
_KERNEL = "{ ptr, ptr, ptr, i32, i32, i32, i32, i32, i64 }"
_SPAN = "{ ptr, i64 }"


class SymbolTable:
    """The kernels and variables of one source file, which the host code asks for by name."""

    def __init__(self, unit: int) -> None:
        self.unit = unit
        self.symbols: list[str] = []
        self.lines: list[str] = []

    def add_variable(self, name: str, text: str) -> None:
        size = f"ptrtoint (ptr getelementptr ({variable_type(text)}, ptr null, i64 1) to i64)"
        self._add(name, f"@{name}", size)

    def add_kernel(
        self, kernel: ir.Function, attributes: str, shared: list[Placement], synchronises: bool
    ) -> None:
        symbol = self._next_symbol()
        parameters = kernel.parameters()
        pointers = [i for i, text in enumerate(parameters[:63]) if _ONLY_DEREFERENCED.match(text)]
        bounds = re.search(r'"amdgpu-flat-work-group-size"="\d+,(\d+)"', attributes)
        spans = ", ".join(
            f"{_SPAN} {{ ptr {pointer(start)}, i64 {size} }}" for start, size in shared
        )
        fields = (
            f"ptr @{symbol}.name, ptr @{symbol}.entry, ptr @{symbol}.shared, i32 {len(shared)}, "
            f"i32 {sum(size for _, size in shared)}, i32 {bounds[1] if bounds else 1024}, "
            f"i32 {int(synchronises)}, i32 {len(parameters)}, i64 {sum(1 << i for i in pointers)}"
        )
        self.lines += [
            *_entry(f"{symbol}.entry", kernel),
            f"@{symbol}.shared = private constant [{len(shared)} x {_SPAN}] [{spans}]",
            f"@{symbol}.kernel = private constant {_KERNEL} {{ {fields} }}",
        ]
        self._add(kernel.name, f"@{symbol}.kernel", "0")

    def _next_symbol(self) -> str:
        return f"porter.symbol.{self.unit}.{len(self.symbols)}"

    def _add(self, name: str, address: str, size: str) -> None:
        symbol = self._next_symbol()
        self.symbols.append(symbol)
        fields = f"ptr @{symbol}.name, ptr {address}, i64 {size}, i64 {self.unit}"
        self.lines += [
            ir.string_constant(f"{symbol}.name", source_name(name)),
            f"@{symbol} = hidden constant {_SYMBOL} {{ {fields} }}",
        ]


def _entry(name: str, kernel: ir.Function) -> list[str]:
    """A function that calls the kernel with the arguments of hipLaunchKernel."""
    lines, arguments = [f"define private void @{name}(ptr %arguments) {{"], []
    for index, parameter in enumerate(map(flatten_pointers, kernel.parameters())):
        lines += [
            f"  %slot{index} = getelementptr ptr, ptr %arguments, i64 {index}",
            f"  %address{index} = load ptr, ptr %slot{index}",
        ]
        if " byref(" in parameter:
            arguments.append(f"ptr %address{index}")
        else:
            type_, *attributes = ir.split(parameter, " ")
            extension = [word for word in attributes if word in ("signext", "zeroext")]
            lines.append(f"  %value{index} = load {type_}, ptr %address{index}, align 1")
            arguments.append(" ".join([type_, *extension, f"%value{index}"]))
    return [*lines, f"  call void @{kernel.name}({', '.join(arguments)})", "  ret void", "}"]


def program_table(target: Target, symbols: list[str], window_size: int) -> list[str]:
    entries = "".join(f"ptr @{symbol}, " for symbol in symbols)
    fields = (
        "ptr @porter.arch, ptr @porter.product, ptr @porter.symbols, "
        f"ptr {pointer(WINDOW_START)}, i64 {window_size}, ptr {pointer(DYNAMIC_START)}, "
        f"i32 {target.wavefront}, i32 {target.shared_bytes}"
    )
    return [
        *(f"@{symbol} = external hidden constant {_SYMBOL}" for symbol in symbols),
        ir.string_constant("porter.arch", target.name),
        # The same for each target, so that printing it does not make their outputs differ.
        ir.string_constant("porter.product", "AMD GPU (emulated)"),
        f"@porter.symbols = private constant [{len(symbols) + 1} x ptr] [{entries}ptr null]",
        f"@porter_program = constant {{ ptr, ptr, ptr, ptr, i64, ptr, i32, i32 }} {{ {fields} }}",
    ]


def unsupported_stubs(functions: Iterable[str]) -> list[str]:
    """Weak, so that they count only where neither the runtime nor the program has the function."""
    lines = ["declare void @porter_unsupported(ptr)"]
    for name in sorted(functions):
        lines += [
            ir.string_constant(f"porter.name.{name}", name),
            f"define weak void @{name}() {{",
            f"  call void @porter_unsupported(ptr @porter.name.{name})",
            "  unreachable",
            "}",
        ]
    return lines
