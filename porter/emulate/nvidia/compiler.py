"""nvcc, the host compiler behind it, and its targets."""

import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from porter.emulate.compiler import HostCompiler, run_tool
from porter.errors import PorterError
from porter.targets import DEFAULT_NVIDIA_ARCH, Target
from porter.toolchain import nvcc_macro, unsafe_for_nvcc

_ARCH = re.compile(r"sm_(\d{2,3})[af]?")
_API_HEADER = "cuda_runtime_api.h"
# The most shared memory that a block may opt in to, in KiB, from CUDA's programming guide.
_SHARED_KIB = {70: 96, 72: 96, 75: 64, 80: 163, 87: 163, 90: 227, 100: 227, 103: 227, 110: 227}


class Nvcc(NamedTuple):
    program: Path
    host: HostCompiler


def is_nvidia(arch: str) -> bool:
    return arch.startswith("sm_")


def nvidia_target(name: str) -> Target:
    """Whether there is such a GPU is for nvcc to say."""
    parts = _ARCH.fullmatch(name)
    if not parts:
        raise PorterError(
            f"unknown --arch '{name}'. NVIDIA's targets look like {DEFAULT_NVIDIA_ARCH}."
        )
    number = int(parts[1])
    return Target(
        name, 32, _SHARED_KIB.get(number, 48 if number < 70 else 99) << 10, frozenset(), ""
    )


def virtual_arch(target: Target) -> str:
    return f"-arch=compute_{target.name.removeprefix('sm_')}"


def inspect_nvcc(nvcc: Path, target: Target, flags: Sequence[str]) -> Nvcc:
    """Ask nvcc what it would run."""
    chosen = [flag for flag in flags if flag.startswith(("-ccbin", "--compiler-bindir"))]
    check_plain(chosen)
    arguments = ["--dryrun", virtual_arch(target), *chosen, "-c", "-x", "c++", "/dev/null"]
    printed = run_tool([nvcc, *arguments], f"{nvcc} cannot compile for {target.name}")
    words = shlex.split(printed.rstrip().rpartition("#$ ")[2])
    folders = [word[2:] for word in words if word.startswith("-I")]
    header = next((h for folder in folders if (h := Path(folder, _API_HEADER)).is_file()), None)
    host = shutil.which(words[0]) if words else None
    if not host or not header:
        raise PorterError(f"{nvcc} names no host compiler, or does not find {_API_HEADER}.")
    return Nvcc(nvcc, HostCompiler(Path(host), header, (f"-isystem{header.parent}",)))


def safe_flags(flags: Sequence[str], scratch: Path) -> list[str]:
    """nvcc hands its arguments to a shell, so a macro's odd value goes through a file."""
    words = [
        word
        for flag in flags
        for word in (nvcc_macro(flag, scratch) if flag.startswith(("-D", "-U")) else [flag])
    ]
    check_plain([word if word.startswith("-I") else word.replace(",", "") for word in words])
    return words


def check_plain(words: Sequence[str | Path]) -> None:
    for word in words:
        if unsafe_for_nvcc(str(word)):
            raise PorterError(
                f"nvcc cannot be given `{word}`: it would misread the quote, $, \\ or comma."
            )
