"""Run a built program, with a limit on its time."""

import os
import select
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from porter.errors import PorterError

_SECONDS_TO_REPORT = 5


class Failure(IntEnum):
    """The exit statuses of runtime/failure.h."""

    UNSUPPORTED = 121
    TRAP = 122
    MEMORY_FAULT = 123
    TIME_OUT = 124
    DEADLOCK = 125


class Run(NamedTuple):
    name: str
    status: int
    output: bytes

    @property
    def has_finished(self) -> bool:
        """Whether the program ended by itself, and not by a failure or a signal."""
        return (
            self.status not in list(Failure) and self.status - 128 not in list(signal.Signals)[:31]
        )


class Runner:
    """Gives each of several runs the same arguments and the same standard input."""

    def __init__(self, arguments: Sequence[str], timeout: float | None, scratch: Path) -> None:
        self._arguments, self._timeout = arguments, timeout
        self._input = scratch / "input"
        with self._input.open("wb") as copy:
            # A terminal, or a pipe that nobody writes to, must not hold the run up.
            if sys.stdin and not os.isatty(0) and select.select([0], [], [], 0)[0]:
                shutil.copyfileobj(sys.stdin.buffer, copy)

    def run(
        self,
        name: str,
        program: Path,
        environment: Mapping[str, str] | None = None,
        quietly: bool = False,
    ) -> Run:
        with self._input.open("rb") as given, TemporaryFile() as printed, TemporaryFile() as hidden:
            errors = hidden if quietly else None
            status = execute(
                program, self._arguments, self._timeout, given, printed, errors, environment
            )
            printed.seek(0)
            return Run(name, status, printed.read())


def execute(
    program: Path,
    arguments: Sequence[str],
    timeout: float | None,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
    stderr: IO[bytes] | None = None,
    environment: Mapping[str, str] | None = None,
) -> int:
    """The exit status, as a shell would give it."""
    try:
        # The name is the same for each target, since programs print it.
        process = subprocess.Popen(
            [program.name, *arguments],
            executable=program,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env={**os.environ, **(environment or {})},
        )
    except OSError as error:
        raise PorterError(f"cannot run {program}: {error.strerror}. Try another TMPDIR.") from error
    try:
        status = process.wait(timeout)
    except subprocess.TimeoutExpired:
        _stop(process)
        return Failure.TIME_OUT
    finally:
        process.kill()
        process.wait()
    if status >= 0:
        return status
    if -status != signal.SIGPIPE:
        cause = signal.strsignal(-status)
        print(
            f"porter: the program's host code was ended by signal {-status} ({cause})",
            file=sys.stderr,
        )
    return 128 - status


def _stop(process: subprocess.Popen[bytes]) -> None:
    """The runtime answers this signal by saying which kernel was running."""
    process.send_signal(signal.SIGXCPU)
    try:
        reported = process.wait(_SECONDS_TO_REPORT) == Failure.TIME_OUT
    except subprocess.TimeoutExpired:
        reported = False
    if not reported:
        print("porter: time-out: the program was stopped", file=sys.stderr)
