"""hipcc, and the clang behind it."""

import platform
import shlex
import subprocess
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from porter.errors import PorterError

# Fused multiply-adds and half conversions in hardware, where the host has them.
NATIVE_CPU = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"


class Compiler(NamedTuple):
    hipcc: Path
    clang: Path
    include_folders: tuple[str, ...]  # where hipcc finds HIP's headers

    def run_hipcc(self, arguments: list[str | Path], failure: str) -> None:
        _run([self.hipcc, *arguments], failure)

    def run_clang(self, arguments: list[str | Path], failure: str) -> None:
        _run([self.clang, "--driver-mode=g++", *arguments], failure)


def inspect_hipcc(hipcc: Path, arch: str) -> Compiler:
    """Ask hipcc what it would run."""
    arguments = [
        "-###",
        f"--offload-arch={arch}",
        "--cuda-host-only",
        "-c",
        "-x",
        "hip",
        "/dev/null",
    ]
    printed = _run([hipcc, *arguments], f"{hipcc} cannot compile for {arch}")
    line = next((line for line in printed.splitlines() if '"-cc1"' in line), None)
    if line is None:
        raise PorterError(f"{hipcc} does not run clang. porter run needs hipcc for AMD GPUs.")
    words = shlex.split(line)
    options = ("-I", "-isystem", "-idirafter", "-internal-isystem", "-internal-externc-isystem")
    folders = (value for option, value in pairwise(words) if option in options)
    with_hip = [folder for folder in folders if Path(folder, "hip/hip_runtime_api.h").is_file()]
    if not with_hip:
        raise PorterError(f"{hipcc} does not find hip/hip_runtime_api.h. Install ROCm's headers.")
    return Compiler(hipcc, Path(words[0]), tuple(dict.fromkeys(with_hip)))


def _run(command: list[str | Path], failure: str) -> str:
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
