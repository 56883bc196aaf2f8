"""A process with its own `Workspace`, and so its own caches, that runs one job at a time.

A job is stopped by killing its process. That works inside any loop or regex, and leaves no
half-filled cache for a later port to trust.
"""

import asyncio
import gc
import os
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe, Process, parent_process
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any, NamedTuple

from porter.lsp.snapshot import Snapshot
from porter.lsp.workspace import Workspace

Job = Callable[[Workspace], Any]


class Outcome(NamedTuple):
    """`fault` is a traceback. `warnings` are for the user."""

    result: Any
    fault: str | None
    warnings: list[str]


class Worker:
    """The server's end. A process that is lost shows as `OSError` or `EOFError`."""

    def __init__(self) -> None:
        self._connection, self._theirs = Pipe()
        self._process = Process(target=_work, args=(self._theirs, gc.get_threshold()), daemon=True)
        self._snapshot: Snapshot | None = None
        # All that can block happens here, in order.
        self._thread = ThreadPoolExecutor(1)
        self._starting = self._thread.submit(self._start)

    def _start(self) -> None:
        with self._theirs:
            self._process.start()

    async def started(self) -> None:
        await asyncio.shield(asyncio.wrap_future(self._starting))

    async def run(self, snapshot: Snapshot, job: Job) -> Outcome:
        await self.started()
        news = None if snapshot is self._snapshot else snapshot
        self._snapshot = snapshot
        return await asyncio.wrap_future(self._thread.submit(self._exchange, news, job))

    def _exchange(self, news: Snapshot | None, job: Job) -> Outcome:
        self._connection.send((news, job))
        outcome: Outcome = self._connection.recv()
        return outcome

    @property
    def has_died(self) -> bool:
        """For an idle worker, which has nothing to say but the end of its pipe."""
        return self._connection.poll()

    def stop(self) -> None:
        """One that is still starting has no job yet, and ends when it finds its pipe closed."""
        if self._process.pid:
            self._process.kill()
        self._thread.submit(self._connection.close)
        self._thread.shutdown(wait=False)


def _work(connection: Connection, gc_threshold: tuple[int, int, int]) -> None:
    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # standard output belongs to the protocol
    Thread(target=_exit_with_server, daemon=True).start()
    warnings: list[str] = []
    files = Workspace(warnings.append)
    try:
        while True:
            news, job = connection.recv()
            try:
                if news:
                    files.follow(news)
                outcome = Outcome(job(files), None, warnings)
            except Exception:
                outcome = Outcome(None, traceback.format_exc(), warnings)
            connection.send(outcome)
            warnings.clear()
    except (EOFError, OSError):
        return  # the server has gone


def _exit_with_server() -> None:
    if server := parent_process():
        server.join()
        os._exit(1)
