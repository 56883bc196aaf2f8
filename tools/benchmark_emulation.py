"""Time kernels of the common kinds on the emulator's NVIDIA side, beside their port on AMD's.

python -m tools.benchmark_emulation
"""

import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from porter.targets import DEFAULT_ARCH, DEFAULT_NVIDIA_ARCH

KERNELS = Path(__file__).with_name("emulation_kernels.cu")
_RUNS = 3
_WHOLE = "building and running all"


def _porter(*arguments: str | Path) -> str:
    command = [sys.executable, "-m", "porter", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def least_seconds(source: Path, arch: str) -> dict[str, float]:
    runs = []
    for _ in range(_RUNS):
        start = _children_seconds()
        rows = map(str.split, _porter("run", source, "--arch", arch).splitlines())
        runs.append({name: float(seconds) for name, seconds in rows})
        runs[-1][_WHOLE] = _children_seconds() - start
    return {name: min(run[name] for run in runs) for name in runs[0]}


def main() -> None:
    with TemporaryDirectory() as folder:
        _porter("port", KERNELS, "-o", Path(folder, "port"))
        amd = least_seconds(Path(folder, "port", KERNELS.name), DEFAULT_ARCH)
    nvidia = least_seconds(KERNELS, DEFAULT_NVIDIA_ARCH)
    print(f"{'CPU seconds':26}{DEFAULT_NVIDIA_ARCH:>8}{DEFAULT_ARCH:>8}{'ratio':>8}")
    for name, seconds in nvidia.items():
        print(f"{name:26}{seconds:8.3f}{amd[name]:8.3f}{seconds / amd[name]:8.2f}")


if __name__ == "__main__":
    main()
