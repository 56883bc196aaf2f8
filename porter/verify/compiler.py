"""Running the HIP compiler on units, several at a time."""

import contextlib
import os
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
    """`flags` are the user's: their folders are searched first, and their macros set last."""
    is_c = unit.dialect == "c"
    options = [
        str(option)
        for option in unit.options
        if option != SEPARATE_COMPILATION
        and (option.name != "-std=" or ("+" in option.value) != is_c)
    ]
    folders = [flag for flag in flags if flag.startswith("-I")]
    common = [str(hipcc), "-c", "-O1", *_PLAIN_DIAGNOSTICS, *([] if is_c else ["-std=c++17"])]
    common += [*unit.shadow, *folders, *options, *(flag for flag in flags if flag not in folders)]
    source = ["-x", unit.dialect, str(root / unit.path)]
    host = [*common, f"--offload-arch={targets[0]}", "--cuda-host-only"]
    if unit.dialect != "hip":
        headers = hipcc.resolve().parent.parent / "include"
        plain = ["-D__HIP_PLATFORM_AMD__=1", f"-idirafter{headers}"]
        return [Job(unit, HOST, [*host, *plain, *source])]
    device = [*common, "--cuda-device-only"]
    if SEPARATE_COMPILATION in unit.options:
        device += _KEEP_DEVICE_FUNCTIONS
    return [
        *(Job(unit, name, [*device, f"--offload-arch={name}", *source]) for name in targets),
        Job(unit, HOST, [*host, *source]),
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
                env={**os.environ, "HIP_PLATFORM": "amd", "TMPDIR": str(self._scratch)},
                start_new_session=True,
            )
        except OSError as error:
            raise PorterError(f"cannot run {command[0]}: {error.strerror}") from error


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
