"""Times hovers of `porter lsp` on a file, as a ratio to `porter port` on the same file.

Usage: python tools/benchmark_hover.py FILE
"""

import argparse
import asyncio
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

_PORTER = [sys.executable, "-m", "porter"]
_PORT_RUNS = 5
_MOST_PLACES = 50
_WORTH_A_HOVER = re.compile(r"\b(?:cuda|cublas|hip)[A-Z]\w+|\b__[a-z]\w+(?=\()|\b\w+(?=\s*<<<)")


def port_seconds(file: Path) -> float:
    times = []
    for _ in range(_PORT_RUNS):
        start = time.perf_counter()
        done = subprocess.run([*_PORTER, "port", file], capture_output=True, check=False)
        times.append(time.perf_counter() - start)
        if done.returncode > 1:
            sys.exit(done.stderr.decode())
    return statistics.median(times)


def places(text: str) -> list[types.Position]:
    """API names, intrinsics and launched kernels, spread over the file."""
    found = [
        types.Position(number, match.start())
        for number, line in enumerate(text.split("\n"))
        for match in _WORTH_A_HOVER.finditer(line)
        if line.isascii()
    ]
    return found[:: len(found) // _MOST_PLACES + 1]


async def hover_seconds(file: Path) -> dict[str, list[float]]:
    """Round trips of the hovers that had an answer, in an unchanged and a just-edited buffer."""
    text = file.read_text("utf-8", "replace")
    client = LanguageClient("benchmark", "1")
    analysed = asyncio.Event()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: analysed.set())
    await client.start_io(*_PORTER, "lsp")
    root, uri = file.parent.as_uri(), file.as_uri()
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=root))
    client.initialized(types.InitializedParams())
    item = types.TextDocumentItem(uri, "cuda", 0, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await analysed.wait()

    times: dict[str, list[float]] = {"hover": [], "hover just after an edit": []}
    end = types.Position(text.count("\n") + 1, 0)
    for label, found in times.items():
        for version, position in enumerate(places(text), 1):
            start = time.perf_counter()
            if "edit" in label:
                change = types.TextDocumentContentChangePartial(types.Range(end, end), " ")
                edited = types.VersionedTextDocumentIdentifier(version, uri)
                client.text_document_did_change(types.DidChangeTextDocumentParams(edited, [change]))
            params = types.HoverParams(types.TextDocumentIdentifier(uri), position)
            if await client.text_document_hover_async(params):
                found.append(time.perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    file = parser.parse_args().file.resolve()
    port = port_seconds(file)
    print(f"porter port: {port * 1000:.0f} ms (median of {_PORT_RUNS})")
    for label, times in asyncio.run(hover_seconds(file)).items():
        if not times:
            sys.exit(f"{file} holds no API name, intrinsic or launch to hover on")
        median, worst = statistics.median(times), max(times)
        print(
            f"{label}: {median * 1000:.1f} ms, ratio {median / port:.3f} (median of {len(times)});"
            f" slowest {worst * 1000:.1f} ms, ratio {worst / port:.3f}"
        )


if __name__ == "__main__":
    main()
