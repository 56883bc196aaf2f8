"""Taking turns with other runs that write to the same folder, to one in it, or to one around it.

The folders themselves are locked, so no lock file is left, and a killed run holds nothing.
"""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from porter.output.terminal import printable, say


@contextlib.contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """`folder` is a real path. Every run locks from the top down, so none can deadlock."""
    with contextlib.ExitStack() as held:
        for place in (*reversed(folder.parents), folder):
            # A parent may be unreadable, and some file systems have no locks.
            with contextlib.suppress(OSError):
                descriptor = os.open(place, os.O_RDONLY)
                held.callback(os.close, descriptor)
                _lock(descriptor, place, exclusive=place == folder)
        yield


def _lock(descriptor: int, place: Path, exclusive: bool) -> None:
    if sys.platform == "win32":
        return
    import fcntl

    kind = fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        say(printable(f"porter: waiting for another run that is writing in {place}"))
        fcntl.flock(descriptor, kind)
