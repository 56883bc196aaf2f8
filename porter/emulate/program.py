"""Write the tables that runtime/program.h describes, and link a program."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from porter.emulate import runtime_library
from porter.emulate.compiler import HostCompiler
from porter.emulate.execute import Failure
from porter.emulate.shared_window import DYNAMIC_START, WINDOW_START, Placement, SharedWindow
from porter.targets import Target

# Each thread may have a default stream of its own. Work runs when it is queued, so that is all one.
_PER_THREAD_STREAM = re.compile(r"_(?:spt|ptds|ptsz)$")
_LINKER_FLAGS = ("-l", "-L", "-Wl,", "-fopenmp", "-pthread", "-stdlib=")


class Kernel(NamedTuple):
    """`label` is the linker's name for a function that takes the arguments of a launch."""

    unit: int
    name: str
    label: str
    shared: Sequence[Placement]
    max_threads: int
    synchronises: bool
    argument_count: int
    dereferenced: Sequence[int]
    dynamic_shared: int = DYNAMIC_START
    zeroed: Placement = Placement(0, 0)


class Variable(NamedTuple):
    unit: int
    name: str
    label: str
    size: int


@dataclass
class DeviceCode:
    """What one target's objects hold."""

    window: SharedWindow = field(default_factory=SharedWindow)
    kernels: list[Kernel] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)


def link(
    compiler: HostCompiler,
    target: Target,
    code: DeviceCode,
    objects: Sequence[Path],
    library_calls: Iterable[str],
    flags: Iterable[str],
    output: Path,
) -> Path:
    """`library_calls` are the vendor's functions that the host code names."""
    plain_names = {name: _PER_THREAD_STREAM.sub("", name) for name in sorted(library_calls)}
    aliases = [
        f"-Wl,--defsym={name}={plain}" for name, plain in plain_names.items() if name != plain
    ]
    output.parent.mkdir(exist_ok=True)
    tables = output.parent.with_suffix(".cpp")
    tables.write_text("\n".join([*_tables(target, code), *_stubs(set(plain_names.values()))]))
    options = [*aliases, *(flag for flag in flags if flag.startswith(_LINKER_FLAGS))]
    libraries = ["-lstdc++", "-lm", "-pthread"]
    compiler.run(
        [
            *runtime_library.FLAGS,
            "-w",
            "-pie",
            tables,
            *objects,
            *options,
            *libraries,
            "-o",
            output,
        ],
        failure=f"the program does not link for {target.name}",
    )
    return output


def c_string(text: str) -> str:
    plain = (chr(b) if b < 128 and chr(b).isalnum() else f"\\{b:03o}" for b in text.encode())
    return f'"{"".join(plain)}"'


def _tables(target: Target, code: DeviceCode) -> Iterator[str]:
    yield '#include "failure.h"\n#include "program.h"\nusing namespace porter;'
    for failure in Failure:
        name = failure.name.title().replace("_", "")
        yield f"static_assert(int(Failure::{name}) == {failure.value});"
    symbols = []
    for number, kernel in enumerate(code.kernels):
        yield from _kernel(number, kernel)
        symbols.append(f"{{{c_string(kernel.name)}, &kernel{number}, 0, {kernel.unit}}}")
    for number, variable in enumerate(code.variables):
        yield f"extern char variable{number}[] asm({c_string(variable.label)});"
        name = c_string(variable.name)
        symbols.append(f"{{{name}, variable{number}, {variable.size}, {variable.unit}}}")
    yield f"static const Symbol symbols[] = {{{', '.join([*symbols, '{}'])}}};"
    yield f"""const Program porter_program = {{
      .arch = {c_string(target.name)}, .symbols = symbols,
      .shared_window = {{(char*){WINDOW_START}, {code.window.size}}},
      .wavefront = {target.wavefront}, .shared_limit = {target.shared_bytes}}};"""


def _kernel(number: int, kernel: Kernel) -> Iterator[str]:
    spans = [f"{{(char*){start}, {size}}}" for start, size in kernel.shared]
    yield f"void entry{number}(void**) asm({c_string(kernel.label)});"
    yield f"static const Span shared{number}[] = {{{', '.join([*spans, '{}'])}}};"
    yield f"""static Kernel kernel{number} = {{
      .name = {c_string(kernel.name)}, .entry = entry{number},
      .shared = shared{number}, .shared_count = {len(spans)},
      .shared_bytes = {sum(size for _, size in kernel.shared)},
      .dynamic_shared = (char*){kernel.dynamic_shared},
      .zeroed_shared = {{(char*){kernel.zeroed.address}, {kernel.zeroed.size}}},
      .max_threads = {kernel.max_threads},
      .synchronises = {int(kernel.synchronises)}, .argument_count = {kernel.argument_count},
      .dereferenced = {sum(1 << index for index in kernel.dereferenced if index < 63)}}};"""


def _stubs(functions: set[str]) -> Iterator[str]:
    """Weak, so that they count only where neither the runtime nor the program has the function."""
    for name in sorted(functions):
        yield f'extern "C" [[gnu::weak]] void {name}() {{ porter_unsupported("{name}"); }}'
