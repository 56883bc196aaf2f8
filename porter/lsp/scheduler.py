"""Which worker runs a job, and when it is stopped.

Jobs of one kind take turns. Those of different kinds run side by side, so none waits for a slower
kind. Hovers have a worker to themselves, so that they find its caches filled.
"""

import asyncio
from collections import defaultdict
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from porter.lsp.snapshot import Snapshot
from porter.lsp.worker import Job, Outcome, Worker

_HOVER = types.TEXT_DOCUMENT_HOVER
# An edit brings four jobs: findings, tokens, hints and symbols.
_MOST_IDLE = 4


class Scheduler:
    def __init__(self) -> None:
        self.snapshot = Snapshot()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._running: set[asyncio.Task[Outcome]] = set()
        self._idle: list[Worker] = []
        self._for_hovers: Worker | None = None

    async def start(self) -> None:
        """Returns once a hover need not wait for a process. A failure shows in the first job."""
        with suppress(OSError, EOFError):
            self._for_hovers = Worker()
            await self._for_hovers.started()

    def move_to(self, snapshot: Snapshot) -> None:
        """Stops all work on the old snapshot."""
        self.snapshot = snapshot
        for attempt in self._running:
            attempt.cancel()

    async def run(
        self, kind: str, job: Job, about: str | None = None, warms_hovers: bool = False
    ) -> Outcome:
        """The outcome for the newest snapshot. Cancelling this stops the job.

        A change to the buffer that the job is `about` ends it; any other change restarts it.
        With `warms_hovers`, the worker takes over the hovers, for it has read what they need.
        """
        buffer = self.snapshot.buffers.get(about) if about else None
        async with self._turns[kind]:
            while not about or self.snapshot.buffers.get(about) is buffer:
                snapshot = self.snapshot
                attempt = asyncio.create_task(self._attempt(kind, job, warms_hovers))
                self._running.add(attempt)
                try:
                    await asyncio.wait([attempt])
                finally:
                    attempt.cancel()
                    self._running.remove(attempt)
                if snapshot is self.snapshot and not attempt.cancelled():
                    return attempt.result()
        raise JsonRpcContentModified("the file changed while porter was working on it")

    async def _attempt(self, kind: str, job: Job, warms_hovers: bool) -> Outcome:
        worker = self._take(kind)
        try:
            outcome = await worker.run(self.snapshot, job)
        except BaseException:
            worker.stop()
            raise
        if kind == _HOVER or (warms_hovers and not self._turns[_HOVER].locked()):
            self._release_hover_worker()
            self._for_hovers = worker
        else:
            self._idle.append(worker)
        while len(self._idle) > _MOST_IDLE:
            self._idle.pop(0).stop()
        return outcome

    def _take(self, kind: str) -> Worker:
        if kind == _HOVER:
            self._release_hover_worker()
        while self._idle:
            worker = self._idle.pop()
            if not worker.has_died:
                return worker
            worker.stop()
        return Worker()

    def _release_hover_worker(self) -> None:
        """Makes it the next to be taken."""
        if self._for_hovers:
            self._idle.append(self._for_hovers)
            self._for_hovers = None
