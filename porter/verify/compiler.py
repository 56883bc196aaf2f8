"""Running the HIP compiler on units, several at a time."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from porter.errors import PorterError
from porter.verify.flags import SEPARATE_COMPILATION
from porter.verify.units import CompileUnit

HOST = "host"

_PLAIN_DIAGNOSTICS = (
    "-w -fno-color-diagnostics -fno-caret-diagnostics -ferror-limit=100"
    " -ftemplate-backtrace-limit=0 -fmacro-backtrace-limit=0 -fdiagnostics-show-note-include-stack"
).split()
_PLAIN_FOR_GCC = ["-w", "-fdiagnostics-color=never", "-ftemplate-backtrace-limit=0"]
_ONLY_FOR_HIPCC = re.compile(r"-f(?:no-)?(?:gpu|hip|cuda)|--(?:offload|cuda|hip|rocm)|-Xarch|-ivfs")
# -fgpu-rdc would stop at bitcode. This generates code for functions that no kernel here calls.
_KEEP_DEVICE_FUNCTIONS = ["-mllvm", "-amdgpu-internalize-symbols=0"]


class Job(NamedTuple):
    """One pass over a unit: `side` is `HOST` or a target."""

    unit: CompileUnit
    side: str
    command: list[str]


class Result(NamedTuple):
    """`failure` says how the compiler ended, and is empty if it wrote its file.

    `product` is what the runner's `read` made of that file.
    """

    job: Job
    output: str
    failure: str
    product: str = ""


def jobs_for(
    unit: CompileUnit, root: Path, hipcc: Path, targets: Sequence[str], flags: Sequence[str]
) -> list[Job]:
    device = ["--cuda-device-only"]
    if SEPARATE_COMPILATION in unit.options:
        device += _KEEP_DEVICE_FUNCTIONS
    sides = {name: [*device, f"--offload-arch={name}"] for name in targets}
    sides[HOST] = ["--cuda-host-only", f"--offload-arch={targets[0]}"]
    return [
        Job(unit, side, hip_command(unit, root, hipcc, [*flags, *more]))
        for side, more in sides.items()
    ]


def hip_command(unit: CompileUnit, root: Path, hipcc: Path, flags: Sequence[str]) -> list[str]:
    start = [str(hipcc), "-O1", *_PLAIN_DIAGNOSTICS, "-std=c++17"]
    return [*start, *_arguments(unit, root, flags)]


def host_job(unit: CompileUnit, root: Path, hipcc: Path, flags: Sequence[str]) -> Job:
    """For plain C or C++, by the compiler that a build would take, in its default standard."""
    variable, default = ("CC", "cc") if unit.dialect == "c" else ("CXX", "c++")
    compiler = os.environ.get(variable, "").split() or [default]
    rocm = ["-D__HIP_PLATFORM_AMD__=1", f"-idirafter{hipcc.resolve().parent.parent / 'include'}"]
    flags = [flag for flag in flags if not _ONLY_FOR_HIPCC.match(flag)]
    return Job(unit, HOST, [*compiler, *_PLAIN_FOR_GCC, *_arguments(unit, root, flags), *rocm])


def _arguments(unit: CompileUnit, root: Path, flags: Sequence[str]) -> list[str]:
    """Of the `flags`, the folders are searched first, and the macros set last."""
    options = [
        str(option)
        for option in unit.options
        if option != SEPARATE_COMPILATION
        and (option.name != "-std=" or ("+" in option.value) != (unit.dialect == "c"))
    ]
    folders = [flag for flag in flags if flag.startswith("-I")]
    others = [flag for flag in flags if flag not in folders]
    return [
        "-c",
        *unit.shadow,
        *folders,
        *options,
        *others,
        "-x",
        unit.dialect,
        str(root / unit.path),
    ]


class Runner:
    """Each compiler has a process group of its own, so that its helpers end with it."""

    def __init__(
        self, scratch: Path, timeout: float | None, read: Callable[[Path], str] | None = None
    ) -> None:
        self._scratch, self._timeout, self._read = scratch, timeout, read
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock, self._stopped = Lock(), False

    def run_all(self, jobs: Sequence[Job], workers: int) -> Iterator[Result]:
        pool = ThreadPoolExecutor(workers)
        try:
            yield from pool.map(self._run, jobs, range(len(jobs)))
        finally:
            with self._lock:
                self._stopped = True
                for process in self._running:
                    _kill(process)
            pool.shutdown(cancel_futures=True)

    def _run(self, job: Job, number: int) -> Result:
        product = self._scratch / f"{number}.o"
        with self._lock:
            if self._stopped:
                return Result(job, "", "was stopped")
            process = self._start([*job.command, "-o", str(product)])
            self._running.add(process)
        try:
            output = process.communicate(timeout=self._timeout)[0]
            failure = _failure(process.returncode, product.is_file())
        except subprocess.TimeoutExpired:
            _kill(process)
            output, failure = process.communicate()[0], f"took more than {self._timeout:g} seconds"
        with self._lock:
            self._running.discard(process)
        made = self._read(product) if self._read and not failure else ""
        product.unlink(missing_ok=True)
        return Result(job, os.fsdecode(output), failure, made)

    def _start(self, command: list[str]) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={
                    **os.environ,
                    "HIP_PLATFORM": "amd",
                    "LC_ALL": "C",
                    "TMPDIR": str(self._scratch),
                },
                start_new_session=True,
            )
        except OSError as error:
            raise PorterError(f"cannot run {command[0]}: {error.strerror}") from error


def run_command(
    command: str, folder: Path, variables: dict[str, str], timeout: float | None
) -> tuple[str, str]:
    """All that a shell command printed, and how it failed, if it did."""
    process = subprocess.Popen(
        command,
        shell=True,
        executable=shutil.which("bash"),
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "HIP_PLATFORM": "amd", **variables},
        start_new_session=True,
    )
    try:
        output = process.communicate(timeout=timeout)[0]
        return os.fsdecode(output), _failure(process.returncode, wrote_object=True)
    except subprocess.TimeoutExpired:
        _kill(process)
        return os.fsdecode(process.communicate()[0]), f"took more than {timeout:g} seconds"
    finally:
        if process.poll() is None:  # an interruption
            _kill(process)


def _failure(status: int, wrote_object: bool) -> str:
    if status:
        return f"ended with status {status}" if status > 0 else f"was killed by signal {-status}"
    return "" if wrote_object else "wrote no object file"


def _kill(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
