"""The C++ compiler that makes code for this machine."""

import platform
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from porter.errors import PorterError

# Fused multiply-adds and half conversions in hardware, where the host has them.
NATIVE_CPU = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"


class HostCompiler(NamedTuple):
    """The one behind hipcc or nvcc, with what it needs to read that vendor's runtime header."""

    program: Path
    api_header: Path
    api_flags: tuple[str, ...]

    def run(self, arguments: Sequence[str | Path], failure: str) -> None:
        run_tool([self.program, *arguments], failure)


def run_tool(command: Sequence[str | Path], failure: str) -> str:
    """What the command printed."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise PorterError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode:
        raise PorterError(f"{failure}:\n{done.stdout.rstrip()}")
    return done.stdout
