"""Run a built program, with a limit on its time."""

import signal
import subprocess
import sys
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import IO

from porter.errors import PorterError

_SECONDS_TO_REPORT = 5


class Failure(IntEnum):
    """The exit statuses of runtime/failure.h."""

    UNSUPPORTED = 121
    TRAP = 122
    MEMORY_FAULT = 123
    TIME_OUT = 124
    DEADLOCK = 125


def execute(
    program: Path,
    arguments: Sequence[str],
    timeout: float | None,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
) -> int:
    """The exit status, as a shell would give it."""
    try:
        # The name is the same for each target, since programs print it.
        process = subprocess.Popen(
            [program.name, *arguments], executable=program, stdin=stdin, stdout=stdout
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
