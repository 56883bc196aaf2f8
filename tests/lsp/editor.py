"""A small editor over pytest-lsp's client, which talks to `porter lsp` on its standard streams."""

import asyncio
import itertools
import os
import re
import sys
from contextlib import asynccontextmanager
from functools import partial

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import default_converter
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, LanguageClient, register_lsp_features

from tests.helpers import ROOT

WAIT_SECONDS = 120  # only so that a broken server fails a test, and does not hang it


def units(text, codec="utf-16-le"):
    return len(text.encode(codec)) // len("a".encode(codec))


def fails_as_outdated():
    """pygls's client has no class for this error."""
    code = types.LSPErrorCodes.ContentModified
    return pytest.raises(JsonRpcException, check=lambda error: error.code == code)


class Editor:
    def __init__(self, client, root, capabilities):
        self.client, self.root, self.capabilities = client, root, capabilities
        self.codec = {"utf-8": "utf-8"}.get(capabilities.position_encoding, "utf-16-le")
        self.texts, self.versions, self._counter = {}, {}, itertools.count()

    def id(self, name):
        return types.TextDocumentIdentifier(name if ":" in name else (self.root / name).as_uri())

    def name(self, uri):
        return os.path.relpath(to_fs_path(uri), self.root) if uri.startswith("file:") else uri

    def text(self, name):
        return self.texts[name] if name in self.texts else (self.root / name).read_text()

    def position(self, name, marked):
        """Where `^` stands in `marked`, which is text of the file; its start by default."""
        text = self.text(name)
        before = text[: text.index(marked.replace("^", "")) + max(marked.find("^"), 0)]
        return types.Position(before.count("\n"), units(before.rpartition("\n")[2], self.codec))

    def offset(self, text, position):
        lines = [*re.findall(r".*\n|.+", text), ""]
        width = len("a".encode(self.codec))
        head = lines[position.line].encode(self.codec)[: position.character * width]
        return len("".join(lines[: position.line])) + len(head.decode(self.codec))

    def covered(self, name, range_):
        text = self.text(name)
        return text[self.offset(text, range_.start) : self.offset(text, range_.end)]

    async def diagnostics(self, name):
        """Waits for those of the file's present version."""
        async with asyncio.timeout(WAIT_SECONDS):
            while True:
                found = self.client.published.get(self.id(name).uri)
                if found and found.version == self.versions.get(name):
                    return list(found.diagnostics)
                await asyncio.sleep(0.01)

    async def after(self, name, notify):
        """The diagnostics of `name` that follow a notification."""
        self.client.published.pop(self.id(name).uri, None)
        notify()
        return await self.diagnostics(name)

    def start_opening(self, name, text=None, language="cuda"):
        self.texts[name] = self.text(name) if text is None else text
        self.versions[name] = next(self._counter)
        uri = self.id(name).uri
        item = types.TextDocumentItem(uri, language, self.versions[name], self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    async def open(self, name, text=None, language="cuda"):
        self.start_opening(name, text, language)
        return await self.diagnostics(name)

    def close(self, name):
        del self.texts[name], self.versions[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id(name)))

    def save(self, name):
        (self.root / name).write_text(self.texts[name])
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.id(name)))

    def _change(self, name, change):
        self.versions[name] = next(self._counter)
        item = types.VersionedTextDocumentIdentifier(self.versions[name], self.id(name).uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(item, [change]))

    def replace(self, name, old, new):
        range_ = types.Range(self.position(name, old), self.position(name, f"{old}^"))
        self.texts[name] = self.texts[name].replace(old, new, 1)
        self._change(name, types.TextDocumentContentChangePartial(range_, new))

    def set_text(self, name, text):
        self.texts[name] = text
        self._change(name, types.TextDocumentContentChangeWholeDocument(text))

    async def hover(self, name, marked):
        params = types.HoverParams(self.id(name), self.position(name, marked))
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value

    async def symbols(self, name):
        params = types.DocumentSymbolParams(self.id(name))
        found = await self.client.text_document_document_symbol_async(params)
        return [(self.covered(name, s.selection_range), s.detail) for s in found or ()]

    async def hints(self, name):
        """Each hint's label, with its line's text before it."""
        whole = types.Range(types.Position(0, 0), types.Position(1_000_000, 0))
        params = types.InlayHintParams(self.id(name), whole)
        found = await self.client.text_document_inlay_hint_async(params)
        before = (types.Range(types.Position(h.position.line, 0), h.position) for h in found)
        return [
            (self.covered(name, r).strip(), h.label) for r, h in zip(before, found, strict=True)
        ]

    async def tokens(self, name):
        params = types.SemanticTokensParams(self.id(name))
        data = (await self.client.text_document_semantic_tokens_full_async(params)).data
        legend = self.capabilities.semantic_tokens_provider.legend
        line, column, found = 0, 0, []
        for at in range(0, len(data), 5):
            down, right, length, kind, bits = data[at : at + 5]
            line, column = line + down, right + (0 if down else column)
            range_ = types.Range(
                types.Position(line, column), types.Position(line, column + length)
            )
            modifiers = [m for bit, m in enumerate(legend.token_modifiers) if bits >> bit & 1]
            found.append(
                (self.covered(name, range_), ".".join([legend.token_types[kind], *modifiers]))
            )
        return found

    def places(self, locations):
        return [(self.name(at.uri), at.range.start.line + 1) for at in locations]

    async def definition(self, name, marked):
        params = types.DefinitionParams(self.id(name), self.position(name, marked))
        return self.places(await self.client.text_document_definition_async(params))

    async def references(self, name, marked, declarations=True):
        context = types.ReferenceContext(declarations)
        params = types.ReferenceParams(context, self.id(name), self.position(name, marked))
        return self.places(await self.client.text_document_references_async(params))

    async def actions(self, name, marked, only=None, shown=(), trigger=None):
        at = self.position(name, marked)
        context = types.CodeActionContext(list(shown), only, trigger)
        params = types.CodeActionParams(self.id(name), types.Range(at, at), context)
        return {a.title: a for a in await self.client.text_document_code_action_async(params)}

    async def edit_of(self, action, request_id=None):
        """Chooses the action, in whichever way the server offers."""
        request = partial(self.client.protocol.send_request_async, msg_id=request_id)
        if isinstance(action, types.Command):
            action = types.CodeAction(action.title, command=action)
        if action.edit:
            return action.edit
        if not action.command:
            return (await request(types.CODE_ACTION_RESOLVE, action)).edit
        self.client.edits.clear()
        params = types.ExecuteCommandParams(action.command.command, action.command.arguments)
        await request(types.WORKSPACE_EXECUTE_COMMAND, params)
        return self.client.edits.pop() if self.client.edits else None

    async def applied(self, action):
        """The new text of each file that the action touches."""
        edit = await self.edit_of(action)
        if not edit:
            return {}
        files, edits = {}, dict(edit.changes or {})
        for change in edit.document_changes or ():
            if isinstance(change, types.CreateFile):
                files[self.name(change.uri)] = ""
            else:
                uri = change.text_document.uri
                assert change.text_document.version == self.versions.get(self.name(uri))
                edits[uri] = change.edits
        for uri, text_edits in edits.items():
            name = self.name(uri)
            old = new = files[name] if name in files else self.text(name)
            for edit in reversed(text_edits):
                start, end = (self.offset(old, at) for at in (edit.range.start, edit.range.end))
                new = new[:start] + edit.new_text + new[end:]
            files[name] = new
        return files


def _converter():
    """lsprotocol takes an action that holds a command for a bare command."""
    converter = default_converter()

    def action_or_command(data, _):
        is_bare = isinstance(data.get("command"), str)
        return converter.structure(data, types.Command if is_bare else types.CodeAction)

    converter.register_structure_hook(types.Command | types.CodeAction, action_or_command)
    return converter


def _new_client():
    """It also keeps the versions of diagnostics, and the edits that it is asked to apply."""
    client = LanguageClient(converter_factory=_converter)
    client.published, client.edits = {}, []

    def publish(params):
        client.published[params.uri] = params

    def apply_edit(params):
        client.edits.append(params.edit)
        return types.ApplyWorkspaceEditResult(True)

    ours = {
        types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: publish,
        types.WORKSPACE_APPLY_EDIT: apply_edit,
    }
    register_lsp_features(client, DEFAULT_CLIENT_FEATURES | ours)
    return client


@asynccontextmanager
async def start_editor(root, kind="visual-studio-code", program=("-m", "porter"), **variables):
    """`kind` names one of pytest-lsp's recorded editors, or is the capabilities themselves."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PORTER_DEBUG": "1", **variables}
    config = ClientServerConfig(
        [sys.executable, *program, "lsp"], client_factory=_new_client, server_env=environment
    )
    client = await config.start()
    capabilities = client_capabilities(kind) if isinstance(kind, str) else kind
    params = types.InitializeParams(capabilities, root_uri=root and root.as_uri())
    result = await client.initialize_session(params)
    try:
        yield Editor(client, root, result.capabilities)
    finally:
        await client.shutdown_session()
        await client.stop()
