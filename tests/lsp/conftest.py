import pytest_asyncio
from lsprotocol import types

from tests.lsp.editor import start_editor


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def _running(tmp_path_factory):
    async with start_editor(tmp_path_factory.mktemp("start")) as editor:
        yield editor


@pytest_asyncio.fixture(loop_scope="module")
async def editor(_running, tmp_path):
    """One server a module, for it takes a second to start. Each test has a folder of its own."""

    def change_folders(added, removed):
        event = types.WorkspaceFoldersChangeEvent(added, removed)
        params = types.DidChangeWorkspaceFoldersParams(event)
        _running.client.workspace_did_change_workspace_folders(params)

    _running.root = tmp_path / "my projéct"
    _running.root.mkdir()
    folder = types.WorkspaceFolder(_running.root.as_uri(), "project")
    change_folders([folder], [])
    yield _running
    for name in list(_running.texts):
        _running.close(name)
    change_folders([], [folder])
