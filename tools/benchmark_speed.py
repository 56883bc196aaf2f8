"""Times porter beside other translators, as whole processes, on copies of one folder's CUDA files.

python -m tools.benchmark_speed FOLDER [--hipify-perl FILE] [--hipify-torch FOLDER]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SUFFIXES = (".cu", ".cuh", ".h", ".hpp", ".c", ".cc", ".cpp")
# PyTorch's translator is the folder torch/utils/hipify of its wheel, and needs nothing else.
HIPIFY_TORCH = """
import sys
from hipify.hipify_python import hipify
hipify(project_directory=sys.argv[1], output_directory=sys.argv[1], includes=["*"],
       is_pytorch_extension=True, show_progress=False)
"""

Command = Callable[[Path, list[str]], list[str]]


class Timing(NamedTuple):
    seconds: float
    peak_megabytes: float


def is_utf8(path: Path) -> bool:
    """hipify_torch stops at the first file that is not."""
    data = path.read_bytes()
    return data.decode(errors="replace").encode() == data


def time_once(command: Command, folder: Path, files: list[str], path: Path | None) -> Timing:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "tree")
        for name in files:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / name, copy / name)
        environment = {**os.environ, "PYTHONPATH": str(path)} if path else None
        with Path(scratch, "log").open("w+b") as log:
            start = time.perf_counter()
            process = subprocess.Popen(
                command(copy, files), cwd=copy, env=environment, stdout=log, stderr=log
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            log.seek(0)
            output = log.read().decode(errors="replace")
    # Status 1 is porter's "errors remain for a person".
    if os.waitstatus_to_exitcode(status) not in (0, 1) or "Traceback (most recent" in output:
        sys.exit(f"{command(copy, files)[0]} failed:\n{output[-2000:]}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hipify-perl", default=shutil.which("hipify-perl"), metavar="FILE")
    parser.add_argument("--hipify-torch", type=Path, metavar="FOLDER", help="torch/utils")
    parser.add_argument("--runs", type=int, default=3, help="the median counts")
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    found = (path for path in folder.rglob("*") if path.suffix in SUFFIXES and path.is_file())
    files = sorted(str(path.relative_to(folder)) for path in found if is_utf8(path))
    if not files:
        sys.exit(f"{folder} holds no C, C++ or CUDA file")

    tools: dict[str, tuple[Command, Path | None]] = {
        "porter": (
            lambda tree, _: [sys.executable, "-m", "porter", "port", str(tree), "--in-place"],
            Path(__file__).resolve().parent.parent,
        )
    }
    with tempfile.TemporaryDirectory() as alone:
        if arguments.hipify_torch:
            # Its neighbours in torch/utils would hide standard modules.
            shutil.copytree(arguments.hipify_torch / "hipify", Path(alone, "hipify"))
            tools["hipify_torch"] = (
                lambda tree, _: [sys.executable, "-c", HIPIFY_TORCH, str(tree)],
                Path(alone),
            )
        if perl := arguments.hipify_perl:
            tools["hipify-perl"] = (
                lambda _, names: [perl, "-quiet-warnings", "-inplace", *names],
                None,
            )
        rounds = [
            {
                name: time_once(command, folder, files, path)
                for name, (command, path) in tools.items()
            }
            for _ in range(arguments.runs)
        ]

    size = sum((folder / name).stat().st_size for name in files)
    print(f"{len(files)} files, {size / 1e6:.2f} MB, {os.cpu_count()} cores")
    medians = {name: statistics.median(one[name].seconds for one in rounds) for name in tools}
    for name, seconds in medians.items():
        peak = max(one[name].peak_megabytes for one in rounds)
        ratio = f"  porter takes {medians['porter'] / seconds:.3f} of this" * (name != "porter")
        print(f"{name:13} {seconds:7.2f} s {peak:6.0f} MB{ratio}")


if __name__ == "__main__":
    main()
