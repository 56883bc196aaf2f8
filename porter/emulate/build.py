"""Build a HIP program into one executable for each target, all sharing the host objects."""

import os
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from porter.emulate import elf, ir, linking
from porter.emulate.compiler import NATIVE_CPU, Compiler
from porter.emulate.retarget import retarget
from porter.emulate.runtime_library import SOURCES, runtime_object
from porter.errors import PorterError
from porter.targets import Target

_ROCM_FUNCTION = re.compile(r"(?:_*hip|roc|nccl|miopen|hsa_)\w+")
_LINKER_FLAGS = ("-l", "-L", "-Wl,", "-fopenmp", "-pthread", "-stdlib=")
_ROCM_LIBRARY = re.compile(r"-l(?:amdhip|hip|roc|rccl|MIOpen|hsa)")
_DEVICE_FLAGS = (
    "--cuda-device-only",
    "-emit-llvm",
    "-S",
    "-g0",
    "-mprintf-kind=hostcall",  # the kind that the prelude replaces
    "-mcode-object-version=5",  # the layout of implicit arguments that the runtime knows
    "-include",
    str(SOURCES / "device_prelude.h"),
)
# The GPU's optimiser has run; a second would only make the code less like the GPU's.
_CPU_FLAGS = ("-O2", "-Xclang", "-disable-llvm-passes", NATIVE_CPU, "-fPIE", "-w")


class _NeedsRelocatableCode(Exception):
    """Device code in one file uses a symbol of another."""


def build(
    compiler: Compiler,
    sources: Sequence[Path],
    flags: Sequence[str],
    targets: Sequence[Target],
    folder: Path,
    own_flags: Mapping[Path, Sequence[str]] | None = None,
) -> dict[Target, Path]:
    """Everything is written under `folder`. `own_flags` are for single sources."""
    for source in sources:
        if not source.is_file():
            raise PorterError(
                f"{source}: {'not a source file' if source.exists() else 'no such file'}"
            )
    own = [(own_flags or {}).get(source, ()) for source in sources]
    try:
        return _Build(compiler, sources, flags, own, targets, folder).run()
    except _NeedsRelocatableCode:
        return _Build(compiler, sources, [*flags, "-fgpu-rdc"], own, targets, folder).run()


class _Build:
    def __init__(
        self,
        compiler: Compiler,
        sources: Sequence[Path],
        flags: Sequence[str],
        own_flags: Sequence[Sequence[str]],
        targets: Sequence[Target],
        folder: Path,
    ) -> None:
        self.compiler, self.sources, self.flags = compiler, sources, flags
        self.own_flags, self.targets, self.folder = own_flags, targets, folder
        self.relocatable = "-fgpu-rdc" in flags

    def run(self) -> dict[Target, Path]:
        with ThreadPoolExecutor(os.cpu_count()) as self.pool:
            runtime = self.pool.submit(runtime_object, self.compiler, self.folder)
            objects = list(self.pool.map(self._compile_host, range(len(self.sources))))
            needed = [elf.undefined_symbols(path) for path in objects]
            device_units = [
                unit
                for unit, source in enumerate(self.sources)
                if "__hipRegisterFatBinary" in needed[unit]
                or (self.relocatable and not _is_c(source))
            ]
            library_calls = {
                name for names in needed for name in names if _ROCM_FUNCTION.fullmatch(name)
            }
            return {
                target: self._link(
                    target,
                    [
                        *objects,
                        *self._build_device(target, device_units, library_calls),
                        runtime.result(),
                    ],
                )
                for target in self.targets
            }

    def _compile_hip(self, unit: int, target: Target, output: Path, *options: str) -> Path:
        source = self.sources[unit]
        # Both sides name a file's static symbols by this. The driver omits it for the host alone.
        identity = ["-fuse-cuid=none", "-Xclang", f"-cuid=porter{unit}"]
        common = ["-O2", "-w", *self.flags, f"--offload-arch={target.name}", *identity]
        own = self.own_flags[unit]  # after the prelude, since they may force a header in
        self.compiler.run_hipcc(
            [*common, *options, *own, "-x", "hip", _as_argument(source), "-o", output],
            failure=f"{source} does not compile for {target.name}",
        )
        return output

    def _compile_host(self, unit: int) -> Path:
        source, output = self.sources[unit], self.folder / f"host{unit}.o"
        if _is_c(source):
            given = (*self.flags, *self.own_flags[unit])
            flags = [flag for flag in given if not re.match(r"-std=.*\+\+|-fgpu-", flag)]
            self.compiler.run_hipcc(
                ["-O2", "-w", *flags, "-c", "-x", "c", _as_argument(source), "-o", output],
                failure=f"{source} does not compile",
            )
            return output
        # In place of a code object the host code carries its number, by which the runtime knows it.
        number = self.folder / f"unit{unit}"
        number.write_text(f"{unit}\0")
        embed = ("-Xclang", "-fcuda-include-gpubinary", "-Xclang", str(number))
        return self._compile_hip(unit, self.targets[0], output, "--cuda-host-only", "-c", *embed)

    def _build_device(
        self, target: Target, units: list[int], library_calls: set[str]
    ) -> list[Path]:
        def compile_unit(unit: int) -> ir.Module:
            output = self.folder / f"{target.name}-device{unit}.ll"
            self._compile_hip(unit, target, output, *_DEVICE_FLAGS)
            return ir.parse_module(output.read_text("latin-1"))

        def compile_for_cpu(number: int, text: str) -> Path:
            path = self.folder / f"{target.name}-cpu{number}.ll"
            path.write_text(text, "latin-1")
            self.compiler.run_clang(
                [*_CPU_FLAGS, "-c", path, "-o", path.with_suffix(".o")],
                failure=f"cannot emulate the {target.name} code of this program",
            )
            return path.with_suffix(".o")

        modules = dict(zip(units, self.pool.map(compile_unit, units), strict=True))
        if missing := linking.link(modules, self.relocatable):
            if len(self.sources) > 1 and not self.relocatable:
                raise _NeedsRelocatableCode
            names = ", ".join(dict.fromkeys(missing))
            raise PorterError(f"device code uses {names}, which no given file defines.")
        texts = retarget(modules, target, library_calls)
        return list(self.pool.map(compile_for_cpu, range(len(texts)), texts))

    def _link(self, target: Target, objects: list[Path]) -> Path:
        output = self.folder / target.name / self.sources[0].stem
        output.parent.mkdir(exist_ok=True)
        flags = [
            f for f in self.flags if f.startswith(_LINKER_FLAGS) and not _ROCM_LIBRARY.match(f)
        ]
        self.compiler.run_clang(
            ["-pie", *objects, *flags, "-pthread", "-o", output],
            failure="the program does not link",
        )
        return output


def _is_c(source: Path) -> bool:
    return source.suffix == ".c" and not re.search(
        rb"__global__|__device__|<<<", source.read_bytes()
    )


def _as_argument(source: Path) -> str:
    """As the user wrote it, so that messages and __FILE__ match, unless it looks like an option."""
    return f"./{source}" if str(source).startswith(("-", "@")) else str(source)
