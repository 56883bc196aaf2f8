"""Compile the emulator's C++ runtime, once for each version of it and of the compiler."""

import fcntl
import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from porter.emulate.compiler import NATIVE_CPU, HostCompiler

SOURCES = Path(__file__).parent / "runtime"
# For all C++ that includes the runtime's headers. A fortified longjmp refuses to change stacks.
FLAGS = (
    "-std=gnu++17",
    NATIVE_CPU,
    "-fPIE",
    "-U_FORTIFY_SOURCE",
    "-fno-math-errno",
    "-fno-exceptions",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    f"-iquote{SOURCES}",
)


class Library(NamedTuple):
    """The sources in some folders of the runtime, and `checks`: C++ that follows them."""

    folders: tuple[str, ...]
    checks: str = ""


COMPARING = Library(("comparing",))


def for_vendor(vendor: str, checks: str = "") -> Library:
    return Library((vendor, "api", "."), checks)


def library_object(compiler: HostCompiler, library: Library, scratch: Path) -> Path:
    """From the user's cache; built in `scratch` if that cannot be written."""
    name = f"{library.folders[0]}-{_fingerprint(compiler, library)}"
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "porter")
        cached = folder / f"{name}.o"
        if not cached.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / f"{name}.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not cached.exists():  # another run may have built it meanwhile
                    partial = folder / f"{name}.partial"
                    compile_library(compiler, library, scratch, partial).replace(cached)
    except (OSError, RuntimeError):
        return compile_library(compiler, library, scratch, scratch / f"{name}.o")
    return cached


def compile_library(
    compiler: HostCompiler, library: Library, scratch: Path, output: Path, flags: Sequence[str] = ()
) -> Path:
    """As one unit, which reads the headers once and lets the hot paths inline."""
    files = [file for name in library.folders for file in sorted((SOURCES / name).glob("*.cpp"))]
    whole = scratch / f"{library.folders[0]}-runtime.cpp"
    includes = "".join(f'#include "{file.relative_to(SOURCES)}"\n' for file in files)
    whole.write_text(includes + library.checks)
    own_folder = f"-iquote{SOURCES / library.folders[0]}"
    compiler.run(
        [*FLAGS, "-O3", *flags, own_folder, *compiler.api_flags, "-c", whole, "-o", output],
        failure=f"{compiler.program} cannot compile the emulator's runtime",
    )
    return output


def _fingerprint(compiler: HostCompiler, library: Library) -> str:
    options = [flag for flag in FLAGS if str(SOURCES) not in flag]  # copies share their objects
    digest = hashlib.sha256(repr((options, _cpu_features(), compiler, library)).encode())
    for path in sorted([*SOURCES.rglob("*.h"), *SOURCES.rglob("*.cpp")]):
        digest.update(path.read_bytes())
    for path in (compiler.program, compiler.api_header):
        status = path.stat()
        digest.update(repr((status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:16]


def _cpu_features() -> list[str]:
    """Machines with different CPUs may share one home folder."""
    description = Path("/proc/cpuinfo")
    text = description.read_text() if description.exists() else ""
    return re.findall(r"^(?:flags|Features|isa|cpu)\s*:.*", text, re.MULTILINE)[:1]
