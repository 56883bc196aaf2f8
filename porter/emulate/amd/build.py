"""Build a HIP program into one executable for each target, all sharing the host objects."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from porter.emulate import elf, program
from porter.emulate.amd import ir, linking
from porter.emulate.amd.compiler import Hipcc
from porter.emulate.amd.intrinsics import signature_checks
from porter.emulate.amd.retarget import retarget
from porter.emulate.compiler import NATIVE_CPU, run_tool
from porter.emulate.runtime_library import SOURCES, Library, for_vendor, library_object
from porter.emulate.sources import Source
from porter.errors import PorterError
from porter.targets import Target

_ROCM_FUNCTION = re.compile(r"(?:_*hip|roc|nccl|miopen|hsa_)\w+")
_ROCM_LIBRARY = re.compile(r"-l(?:amdhip|hip|roc|rccl|MIOpen|hsa)")
_DEVICE_FLAGS = (
    "--cuda-device-only",
    "-emit-llvm",
    "-S",
    "-mprintf-kind=hostcall",  # the kind that the prelude replaces
    "-mcode-object-version=5",  # the layout of implicit arguments that the runtime knows
    "-include",
    str(SOURCES / "amd/device_prelude.h"),
)
# The GPU's optimiser has run; a second would only make the code less like the GPU's.
_CPU_FLAGS = (
    "-O2",
    "-Xclang",
    "-disable-llvm-passes",
    NATIVE_CPU,
    "-ffp-contract=off",
    "-fPIE",
    "-w",
)


class _NeedsRelocatableCode(Exception):
    """Device code in one file uses a symbol of another."""


def runtime() -> Library:
    return for_vendor("amd", signature_checks())


def build(
    hipcc: Hipcc,
    sources: Sequence[Source],
    flags: Sequence[str],
    targets: Sequence[Target],
    folder: Path,
    more: Sequence[Library] = (),
) -> dict[Target, Path]:
    """Everything is written under `folder`. `more` is linked beside the runtime."""
    try:
        return _Build(hipcc, sources, flags, targets, folder).run(more)
    except _NeedsRelocatableCode:
        return _Build(hipcc, sources, [*flags, "-fgpu-rdc"], targets, folder).run(more)


class _Build:
    def __init__(
        self,
        hipcc: Hipcc,
        sources: Sequence[Source],
        flags: Sequence[str],
        targets: Sequence[Target],
        folder: Path,
    ) -> None:
        self.hipcc, self.sources, self.flags = hipcc, sources, flags
        self.targets, self.folder = targets, folder
        self.relocatable = "-fgpu-rdc" in flags

    def run(self, more: Sequence[Library]) -> dict[Target, Path]:
        host = self.hipcc.host
        with ThreadPoolExecutor(os.cpu_count()) as self.pool:
            libraries = [
                self.pool.submit(library_object, host, library, self.folder)
                for library in (runtime(), *more)
            ]
            objects = list(self.pool.map(self._compile_host, range(len(self.sources))))
            needed = [elf.undefined_symbols(path) for path in objects]
            device_units = [
                unit
                for unit, source in enumerate(self.sources)
                if "__hipRegisterFatBinary" in needed[unit]
                or (self.relocatable and not source.is_c)
            ]
            calls = {name for names in needed for name in names if _ROCM_FUNCTION.fullmatch(name)}
            given = [*self.flags, *(flag for source in self.sources for flag in source.flags)]
            flags = [flag for flag in given if not _ROCM_LIBRARY.match(flag)]
            programs = {}
            for target in self.targets:
                device, code = self._build_device(target, device_units)
                every = [*objects, *device, *(library.result() for library in libraries)]
                output = self.folder / target.name / self.sources[0].path.stem
                programs[target] = program.link(host, target, code, every, calls, flags, output)
            return programs

    def _compile_hip(self, unit: int, target: Target, output: Path, *options: str) -> Path:
        source = self.sources[unit]
        # Both sides name a file's static symbols by this. The driver omits it for the host alone.
        identity = ["-fuse-cuid=none", "-Xclang", f"-cuid=porter{unit}"]
        common = ["-O2", "-w", f"--offload-arch={target.name}", *identity]
        # The user's come after the prelude, since they may force a header in.
        flags = [*common, *options, *source.flags, *self.flags, "-g0"]
        run_tool(
            [self.hipcc.program, *flags, "-x", "hip", source.argument, "-o", output],
            failure=f"{source.path} does not compile for {target.name}",
        )
        return output

    def _compile_host(self, unit: int) -> Path:
        source, output = self.sources[unit], self.folder / f"host{unit}.o"
        if source.is_c:
            given = (*source.flags, *self.flags)
            flags = ["-O2", "-w", *(f for f in given if not re.match(r"-std=.*\+\+|-fgpu-", f))]
            run_tool(
                [self.hipcc.program, *flags, "-c", "-x", "c", source.argument, "-o", output],
                failure=f"{source.path} does not compile",
            )
            return output
        # In place of a code object the host code carries its number, by which the runtime knows it.
        number = self.folder / f"unit{unit}"
        number.write_text(f"{unit}\0")
        embed = ("-Xclang", "-fcuda-include-gpubinary", "-Xclang", str(number))
        return self._compile_hip(unit, self.targets[0], output, "--cuda-host-only", "-c", *embed)

    def _build_device(
        self, target: Target, units: list[int]
    ) -> tuple[list[Path], program.DeviceCode]:
        def compile_unit(unit: int) -> ir.Module:
            output = self.folder / f"{target.name}-device{unit}.ll"
            self._compile_hip(unit, target, output, *_DEVICE_FLAGS)
            return ir.parse_module(output.read_text("latin-1"))

        def compile_for_cpu(number: int, text: str) -> Path:
            path = self.folder / f"{target.name}-cpu{number}.ll"
            path.write_text(text, "latin-1")
            self.hipcc.host.run(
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
        texts, code = retarget(modules)
        return list(self.pool.map(compile_for_cpu, range(len(texts)), texts)), code
