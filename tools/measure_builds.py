"""Count the programs of a ported tree that build with their own Makefile or CMake project.

    python tools/measure_builds.py PORTED GLOB... [--failures FILE]

Each folder that a glob matches is a program. Make builds in that folder, so give this a copy.
hipcc and hipconfig must be on PATH. For a tree that keeps CUDA, set USE_HIP=1 in the environment.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD_FILES = {"make": "Makefile", "cmake": "CMakeLists.txt"}
ERROR = re.compile(r"CMake Error.*\n.*|.*(?:\berror\b:|undefined reference|\*\*\*|not found).*")


def first_error(command: list[str], folder: Path, timeout: float) -> str | None:
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            output = process.communicate(timeout=timeout)[1].decode("latin-1")
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return "error: timed out"
    if process.returncode == 0:
        return None
    found = ERROR.search(output)
    return " ".join(found[0].split()) if found else "error: no message"


def build(folder: Path, system: str, timeout: float) -> str | None:
    if system == "make":
        return first_error(["make"], folder, timeout)
    with tempfile.TemporaryDirectory() as scratch:
        return first_error(["cmake", "-S", ".", "-B", scratch], folder, timeout) or first_error(
            ["cmake", "--build", scratch], folder, timeout
        )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("ported", type=Path)
    parser.add_argument("globs", nargs="+", help="of program folders, relative to the tree")
    parser.add_argument("--system", choices=BUILD_FILES, help="default: Make where both exist")
    parser.add_argument("--failures", type=Path, help="write each program's first error here")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for each step")
    parser.add_argument("-j", dest="jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()

    folders = sorted({f for glob in args.globs for f in args.ported.glob(glob) if f.is_dir()})
    systems: dict[Path, str] = {}
    for folder in folders:
        for system in [args.system] if args.system else BUILD_FILES:
            if (folder / BUILD_FILES[system]).is_file():
                systems.setdefault(folder, system)
    with ThreadPoolExecutor(args.jobs) as pool:
        errors = pool.map(lambda folder: build(folder, systems[folder], args.timeout), systems)
        failed = {folder: error for folder, error in zip(systems, errors, strict=True) if error}

    if args.failures:
        rows = (f"{f.relative_to(args.ported)}\t{error}\n" for f, error in failed.items())
        args.failures.write_text("".join(rows))
    kinds = Counter(error.split("error:")[-1].strip()[:110] for error in failed.values())
    for kind, count in kinds.most_common(25):
        print(f"{count:4} {kind}")
    left_out = f"{len(folders) - len(systems)} left out: no build file"
    print(f"{len(systems) - len(failed)} of {len(systems)} programs build ({left_out})")
    return 0 if systems else 2


if __name__ == "__main__":
    sys.exit(main())
