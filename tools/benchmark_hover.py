"""Times hovers and code actions of `porter lsp` on a file, over standard input and output.

Usage: python tools/benchmark_hover.py FILE [--root FOLDER]
"""

import argparse
import asyncio
import re
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Awaitable
from itertools import cycle
from pathlib import Path
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.client import LanguageClient

T = TypeVar("T")

_MOST_PLACES = 50
_SECONDS_BETWEEN_HOVERS = 0.02
_WORTH_A_HOVER = re.compile(r"\b(?:cuda|cublas|hip)[A-Z]\w+|\b__[a-z]\w+(?=\()|\b\w+(?=\s*<<<)")
_CAPABILITIES = types.ClientCapabilities(
    workspace=types.WorkspaceClientCapabilities(
        workspace_edit=types.WorkspaceEditClientCapabilities(
            document_changes=True, resource_operations=[types.ResourceOperationKind.Create]
        )
    ),
    text_document=types.TextDocumentClientCapabilities(
        code_action=types.CodeActionClientCapabilities(
            data_support=True, resolve_support=types.ClientCodeActionResolveOptions(["edit"])
        )
    ),
)


def places(text: str) -> list[types.Position]:
    """API names, intrinsics and launched kernels, spread over the file."""
    found = [
        types.Position(number, match.start())
        for number, line in enumerate(text.split("\n"))
        for match in _WORTH_A_HOVER.finditer(line)
        if line.isascii()
    ]
    return found[:: len(found) // _MOST_PLACES + 1]


class Benchmark:
    """One session with a new server. `seconds` holds the round trips, by what was asked."""

    def __init__(self, file: Path) -> None:
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        self._text = file.read_text("utf-8", "replace")
        self.places = places(self._text)
        self._document = types.TextDocumentIdentifier(file.as_uri())
        self._version = 0
        self._has_findings = asyncio.Event()
        self._client = LanguageClient("benchmark", "1")
        self._client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda p: self._published(p))
        self._client.feature(types.WINDOW_SHOW_MESSAGE)(lambda p: print(p.message, file=sys.stderr))

    def _published(self, params: types.PublishDiagnosticsParams) -> None:
        if params.version == self._version:
            self._has_findings.set()

    async def run(self, root: Path) -> None:
        client = self._client
        await client.start_io(sys.executable, "-m", "porter", "lsp")
        initialize = types.InitializeParams(_CAPABILITIES, root_uri=root.as_uri())
        await self._timed("starting the server", client.initialize_async(initialize))
        client.initialized(types.InitializedParams())
        await self._opening()
        await self._at_rest()
        await self._editing()
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()  # type: ignore[no-untyped-call]

    async def _opening(self) -> None:
        item = types.TextDocumentItem(self._document.uri, "cuda", self._version, self._text)
        self._client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        findings = asyncio.create_task(self._timed("first findings", self._has_findings.wait()))
        await self._hover("first hover, sent with the opening", self.places[0])
        await self._hover_until("hover during the first findings", findings)

    async def _at_rest(self) -> None:
        for place in self.places:
            await self._hover("hover", place)
        # The first action of each sort: the titles differ only after a colon.
        sorts: dict[str, types.CodeAction] = {}
        for place in self.places:
            for action in await self._list("listing actions", place):
                sorts.setdefault(action.title.partition(":")[0], action)
        for title, action in sorts.items():
            if not action.edit:
                asking = self._client.code_action_resolve_async(action)
                resolving = asyncio.create_task(self._timed(f'resolving "{title}"', asking))
                await self._hover_until("hover during a resolve", resolving)

    async def _editing(self) -> None:
        for place in self.places:
            self._edit()
            await self._hover("hover just after an edit", place)
        self._edit()
        await self._list("listing actions just after an edit", self.places[0])
        await self._has_findings.wait()
        self._edit()
        await self._timed("findings after an edit", self._has_findings.wait())

    async def _timed(self, label: str, request: Awaitable[T]) -> T:
        start = time.perf_counter()
        answer = await request
        self.seconds[label].append(time.perf_counter() - start)
        return answer

    async def _hover(self, label: str, place: types.Position) -> None:
        params = types.HoverParams(self._document, place)
        await self._timed(label, self._client.text_document_hover_async(params))

    async def _hover_until(self, label: str, work: asyncio.Task[T]) -> None:
        for place in cycle(self.places):
            await asyncio.wait([work], timeout=_SECONDS_BETWEEN_HOVERS)
            if work.done():
                break
            await self._hover(label, place)
        await work

    async def _list(self, label: str, place: types.Position) -> list[types.CodeAction]:
        context = types.CodeActionContext([])
        params = types.CodeActionParams(self._document, types.Range(place, place), context)
        found = await self._timed(label, self._client.text_document_code_action_async(params))
        return [action for action in found or () if isinstance(action, types.CodeAction)]

    def _edit(self) -> None:
        self._version += 1
        self._has_findings.clear()
        end = types.Position(self._text.count("\n") + 1, 0)
        change = types.TextDocumentContentChangePartial(types.Range(end, end), " ")
        edited = types.VersionedTextDocumentIdentifier(self._version, self._document.uri)
        self._client.text_document_did_change(types.DidChangeTextDocumentParams(edited, [change]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--root", type=Path, help="the workspace folder; by default the file's own")
    arguments = parser.parse_args()
    file, root = arguments.file.resolve(), (arguments.root or arguments.file.parent).resolve()
    if not file.is_file() or not file.is_relative_to(root):
        parser.error(f"{file} is not a file in {root}")
    benchmark = Benchmark(file)
    if not benchmark.places:
        parser.error(f"{file} holds no API name, intrinsic or launch to hover on")
    asyncio.run(benchmark.run(root))
    print("| Request | Count | Median, ms | Slowest, ms |\n|---|--:|--:|--:|")
    for label, seconds in benchmark.seconds.items():
        median, slowest = statistics.median(seconds) * 1000, max(seconds) * 1000
        print(f"| {label} | {len(seconds)} | {median:,.1f} | {slowest:,.1f} |")


if __name__ == "__main__":
    main()
