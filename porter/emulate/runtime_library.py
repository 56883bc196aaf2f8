"""Compile the emulator's C++ runtime, once for each version of it and of the compiler."""

import fcntl
import hashlib
import os
import re
from pathlib import Path

from porter.emulate.compiler import NATIVE_CPU, Compiler

SOURCES = Path(__file__).parent / "runtime"
# A fortified longjmp refuses to change stacks.
_FLAGS = (
    "-std=gnu++17",
    "-O2",
    NATIVE_CPU,
    "-fPIE",
    "-w",
    "-U_FORTIFY_SOURCE",
    "-fno-math-errno",
    "-fno-exceptions",
    "-D__HIP_PLATFORM_AMD__",
)


def runtime_object(compiler: Compiler, scratch: Path) -> Path:
    """From the user's cache; built in `scratch` if that cannot be written."""
    name = f"runtime-{_fingerprint(compiler)}"
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "porter")
        cached = folder / f"{name}.o"
        if not cached.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / f"{name}.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not cached.exists():  # another run may have built it meanwhile
                    compile_runtime(compiler, scratch, folder / f"{name}.partial").replace(cached)
    except (OSError, RuntimeError):
        return compile_runtime(compiler, scratch, scratch / "runtime.o")
    return cached


def compile_runtime(compiler: Compiler, scratch: Path, output: Path, *flags: str) -> Path:
    """As one unit, which reads the headers once and lets the hot paths inline."""
    whole = scratch / "runtime.cpp"
    whole.write_text("".join(f'#include "{path.name}"\n' for path in sorted(SOURCES.glob("*.cpp"))))
    includes = [f"-I{folder}" for folder in compiler.include_folders]
    compiler.run_clang(
        [*_FLAGS, *flags, *includes, "-iquote", SOURCES, "-c", whole, "-o", output],
        failure=f"{compiler.clang} cannot compile the emulator's runtime",
    )
    return output


def _fingerprint(compiler: Compiler) -> str:
    digest = hashlib.sha256(repr((_FLAGS, _cpu_features(), compiler.include_folders)).encode())
    for path in sorted(SOURCES.iterdir()):
        digest.update(path.read_bytes())
    for path in (compiler.clang, Path(compiler.include_folders[0], "hip/hip_runtime_api.h")):
        status = path.stat()
        digest.update(repr((path, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:16]


def _cpu_features() -> list[str]:
    """Machines with different CPUs may share one home folder."""
    description = Path("/proc/cpuinfo")
    text = description.read_text() if description.exists() else ""
    return re.findall(r"^(?:flags|Features|isa|cpu)\s*:.*", text, re.MULTILINE)[:1]
