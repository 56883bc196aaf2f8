"""Slow work holds up nothing else, and really stops. It is held at a gate, so nothing is timed."""

import asyncio
import os
import signal
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled

from tests.helpers import port, write_tree
from tests.lsp.editor import WAIT_SECONDS, fails_as_outdated, start_editor

pytestmark = pytest.mark.asyncio

HELD_SERVER = [str(Path(__file__).with_name("held_server.py"))]
HOLD = "// HOLD\n"
MAIN = """\
#include "a.cuh"
__global__ void step() {}
void run() { step<<<1, 64>>>(); cudaFree(0); }
cudnnHandle_t handle;
"""
HEADER = "inline void wait() { cudaDeviceSynchronize(); }\n"
WITH_HEADER = "Port this file and the 1 header that it includes"


class Held(NamedTuple):
    """Work that has come to the gate."""

    pid: int
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def release(self):
        self.writer.write(b"!")

    async def ends(self):
        """Unless it was released, only the end of its process closes the socket."""
        assert await self.reader.read() == b""


@pytest.fixture
def start(tmp_path, tmp_path_factory):
    """Starts an editor, whose `held(work)` waits for that work to come to the gate."""

    @asynccontextmanager
    async def start(kind="visual-studio-code"):
        write_tree(tmp_path, {"main.cu": MAIN, "a.cuh": HEADER})
        address, arrivals, taken = str(tmp_path_factory.mktemp("gate") / "s"), asyncio.Queue(), []

        async def held(work):
            reader, writer = await arrivals.get()
            taken.append(writer)
            label, _, pid = (await reader.readline()).decode().rpartition(" ")
            assert label == work
            return Held(int(pid), reader, writer)

        gate = await asyncio.start_unix_server(lambda *ends: arrivals.put_nowait(ends), address)
        async with start_editor(tmp_path, kind, HELD_SERVER, GATE=address) as editor:
            editor.held = held
            try:
                async with asyncio.timeout(WAIT_SECONDS):
                    yield editor
            finally:
                gate.close()
                for writer in taken:
                    writer.close()

    return start


async def assert_answers(editor):
    assert "hipFree" in await editor.hover("main.cu", "cudaFree")
    assert "Port this file to HIP" in await editor.actions("main.cu", "cudaFree")
    assert await editor.symbols("main.cu") == [("step", "kernel")]
    assert len(await editor.hints("main.cu")) == 1
    assert await editor.definition("main.cu", "step<<<") == [("main.cu", 2)]


def cancel(editor, request_id):
    editor.client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams(request_id))


async def choose_slow_action(editor):
    """The header is ported only once the action is chosen."""
    write_tree(editor.root, {"a.cuh": HEADER + HOLD})
    await editor.open("main.cu")
    action = (await editor.actions("main.cu", "cudaFree"))[WITH_HEADER]
    choosing = asyncio.create_task(editor.edit_of(action, "slow"))
    return choosing, await editor.held("port_unit a.cuh")


async def test_the_first_hover_does_not_wait_for_findings(start):
    async with start() as editor:
        editor.start_opening("main.cu", MAIN + HOLD)
        held = await editor.held("port_unit main.cu")
        await assert_answers(editor)
        held.release()
        assert [d.code for d in await editor.diagnostics("main.cu")] == ["no-equivalent"]


async def test_an_edit_stops_the_findings_of_the_old_text(start):
    async with start() as editor:
        editor.start_opening("main.cu", MAIN + HOLD)
        held = await editor.held("port_unit main.cu")
        editor.set_text("main.cu", "int x;\n")
        await held.ends()
        assert await editor.diagnostics("main.cu") == []


async def test_every_action_is_there_before_the_findings_are(start):
    async with start() as editor:
        shown = await editor.open("main.cu")
        known = await editor.actions("main.cu", "cudaFree") | await editor.actions(
            "main.cu", "cudnn"
        )
        wanted = [await editor.applied(action) for action in known.values()]
        assert len(wanted) == 4

        editor.set_text("main.cu", MAIN + HOLD)
        await editor.held("port_unit main.cu")
        automatic = types.CodeActionTriggerKind.Automatic
        assert await editor.actions("main.cu", "void", ["quickfix"], trigger=automatic) == {}
        early = await editor.actions("main.cu", "cudnn", shown=shown, trigger=automatic)
        early |= await editor.actions("main.cu", "cudaFree")

        async def release_all_later_work():
            while True:
                (await editor.held("port_unit main.cu")).release()

        releasing = asyncio.create_task(release_all_later_work())
        for action, files in zip(early.values(), wanted, strict=True):
            assert await editor.applied(action) == files | {"main.cu": files["main.cu"] + HOLD}
        releasing.cancel()


@pytest.mark.parametrize("kind", ["neovim", "emacs"])
async def test_a_chosen_action_holds_up_nothing_and_can_be_cancelled(start, kind):
    async with start(kind) as editor:
        choosing, held = await choose_slow_action(editor)
        await assert_answers(editor)
        cancel(editor, "slow")
        with pytest.raises(JsonRpcRequestCancelled):
            await choosing
        await held.ends()
        assert editor.client.edits == []
        assert await editor.applied((await editor.actions("main.cu", "#"))["Port this file to HIP"])


@pytest.mark.parametrize("kind", ["neovim", "emacs"])
async def test_an_edit_ends_a_chosen_action(start, kind):
    async with start(kind) as editor:
        choosing, held = await choose_slow_action(editor)
        editor.replace("main.cu", "void run", "\nvoid run")
        with fails_as_outdated():
            await choosing
        await held.ends()
        assert editor.client.edits == []


async def test_an_edit_of_a_header_restarts_a_chosen_action(start):
    async with start() as editor:
        choosing, held = await choose_slow_action(editor)
        editor.start_opening("a.cuh", f"// new\n{HEADER}")
        await held.ends()
        editor_files = await editor.applied(types.CodeAction("", edit=await choosing))
        assert editor_files == port(editor.texts).files


async def test_a_header_that_is_rewritten_meanwhile_gets_no_edit(start):
    async with start() as editor:
        choosing, held = await choose_slow_action(editor)
        write_tree(editor.root, {"a.cuh": f"// new\n{HEADER}"})
        held.release()
        assert await choosing is None
        assert "a.cuh changed" in editor.client.messages[-1].message


async def test_searches_and_tokens_hold_up_nothing_and_can_be_cancelled(start):
    async with start() as editor:
        editor.start_opening("main.cu", MAIN + HOLD)
        await editor.held("port_unit main.cu")
        document, at = editor.id("main.cu"), editor.position("main.cu", "step")
        requests = {
            "references": (
                types.TEXT_DOCUMENT_REFERENCES,
                types.ReferenceParams(types.ReferenceContext(True), document, at),
            ),
            "workspace_symbols": (types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams("step")),
            "semantic_tokens": (
                types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
                types.SemanticTokensParams(document),
            ),
        }
        waiting = {}
        for name, request in requests.items():
            asking = asyncio.create_task(editor.client.protocol.send_request_async(*request, name))
            waiting[name] = asking, await editor.held(f"{name} main.cu")
        await assert_answers(editor)
        for name, (asking, held) in waiting.items():
            cancel(editor, name)
            with pytest.raises(JsonRpcRequestCancelled):
                await asking
            await held.ends()


async def test_a_killed_worker_costs_one_answer(start):
    async with start() as editor:
        choosing, held = await choose_slow_action(editor)
        os.kill(held.pid, signal.SIGKILL)
        assert await choosing is None
        assert any("it was killed" in shown.message for shown in editor.client.messages)
        await assert_answers(editor)


async def test_workers_start_without_a_fork_server(tmp_path):
    """A socket's path has a limit, and the fork server keeps one in the temporary folder."""
    (temporary := tmp_path / ("long" * 30)).mkdir()
    async with start_editor(tmp_path, TMPDIR=str(temporary)) as editor:
        assert [d.code for d in await editor.open("main.cu", MAIN)] == ["no-equivalent"]


async def test_work_ends_with_the_session(start):
    async with start() as editor:
        editor.start_opening("main.cu", MAIN + HOLD)
        held = await editor.held("port_unit main.cu")
        await editor.client.shutdown_session()
        editor.client.capabilities = None  # so that it is not shut down twice
        await held.ends()


async def test_work_ends_when_the_server_is_killed(start):
    async with start() as editor:
        editor.start_opening("main.cu", MAIN + HOLD)
        held = await editor.held("port_unit main.cu")
        editor.client.capabilities = None
        editor.client._server.kill()
        await held.ends()


async def test_workers_take_nothing_from_the_folder_that_the_server_starts_in(
    start, tmp_path, monkeypatch
):
    write_tree(tmp_path, {"selectors.py": "raise SystemExit\n"})
    monkeypatch.chdir(tmp_path)
    async with start() as editor:
        assert [d.code for d in await editor.open("main.cu")] == ["no-equivalent"]
