"""The server's own process: it keeps the buffers and hands out jobs, and reads no project file."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified
from pygls.lsp.server import LanguageServer

from porter.lsp.actions import Choice, digest_of
from porter.lsp.answers import about_document
from porter.lsp.document import Document
from porter.lsp.edits import Client
from porter.lsp.fixes import Fix, ignore_fix, port_fix
from porter.lsp.review import Review, review
from porter.lsp.scheduler import Scheduler
from porter.lsp.snapshot import Snapshot
from porter.lsp.worker import Job

_PUBLISH = types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS
_RESOLVE = types.CODE_ACTION_RESOLVE


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self.scheduler = Scheduler()
        self._warned: set[str] = set()
        self._reviews: dict[str, tuple[str, Review]] = {}
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._edited: dict[str, None] = {}
        self._publishing: asyncio.Task[None] | None = None

    @property
    def snapshot(self) -> Snapshot:
        return self.scheduler.snapshot

    def tell(self, message: str) -> None:
        self._server.window_show_message(
            types.ShowMessageParams(types.MessageType.Warning, message)
        )

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.tell(message)

    async def work(
        self, kind: str, job: Job, about: str | None = None, warms_hovers: bool = False
    ) -> Any:
        """A fault of ours on half-typed code costs one answer, and goes to the editor's log."""
        try:
            outcome = await self.scheduler.run(kind, job, about, warms_hovers)
        except (EOFError, OSError) as error:
            cause = str(error) or "it was killed, perhaps for memory"
            self._warn_once(f"porter: a worker process failed, so answers are missing: {cause}")
            return None
        for warning in outcome.warnings:
            self._warn_once(warning)
        if outcome.fault:
            if os.environ.get("PORTER_DEBUG"):
                raise RuntimeError(outcome.fault)
            log = types.LogMessageParams(types.MessageType.Error, outcome.fault)
            self._server.window_log_message(log)
        return outcome.result

    async def ask(
        self, kind: str, uri: str, answer: Callable[[Document], object], warms_hovers: bool = False
    ) -> Any:
        if uri not in self.snapshot.buffers:
            return None
        return await self.work(kind, partial(about_document, uri, answer), uri, warms_hovers)

    def move_to(self, snapshot: Snapshot, edited: str | None = None, pause: float = 0) -> None:
        """Stops the work that is now out of date, and publishes findings after `pause` seconds."""
        self.stop_publishing()
        self.scheduler.move_to(snapshot)
        self._reviews = {uri: r for uri, r in self._reviews.items() if uri in snapshot.buffers}
        if edited:
            self._edited[edited] = None
        self._publishing = asyncio.ensure_future(self._publish(pause))

    def stop_publishing(self) -> None:
        if self._publishing:
            self._publishing.cancel()

    async def _publish(self, pause: float) -> None:
        """The edited files first; then the other open ones, which may include them."""
        await asyncio.sleep(pause)
        for uri in dict.fromkeys([*self._edited, *self.snapshot.buffers]):
            reviewed = await self.review(_PUBLISH, uri, warms_hovers=uri in self._edited)
            found = [note.diagnostic for note in reviewed.notes]
            if uri in self._edited or found != self._published.get(uri):
                buffer = self.snapshot.buffers.get(uri)
                self._server.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, found, buffer.version if buffer else None)
                )
            self._published[uri] = found
            self._edited.pop(uri, None)

    async def review(self, kind: str, uri: str, warms_hovers: bool = False) -> Review:
        found: Review | None = await self.ask(kind, uri, review, warms_hovers)
        if found is None:
            return Review()
        self._reviews[uri] = self.snapshot.buffers[uri].text, found
        return found

    def known_review(self, uri: str) -> Review | None:
        """The last one, if it is of the buffer's present text."""
        text, found = self._reviews.get(uri, (None, None))
        return found if text == self.snapshot.buffers[uri].text else None

    async def fix(self, choice: Choice, client: Client) -> Fix:
        buffer = self.snapshot.buffers.get(choice.uri)
        if not buffer or digest_of(buffer.text) != choice.digest:
            raise JsonRpcContentModified("the file changed after the action was listed")
        if choice.verb == "ignore":
            found = self.known_review(choice.uri) or await self.review(_RESOLVE, choice.uri)
            return ignore_fix(choice, found, self.snapshot, client)
        fix: Fix | None = await self.work(_RESOLVE, partial(port_fix, choice, client), choice.uri)
        return fix or "the edit could not be worked out."
