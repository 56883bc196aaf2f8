"""A small editor over pytest-lsp's client, which talks to `porter lsp` on its standard streams."""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities

from tests.helpers import ROOT

_WAIT_SECONDS = 60


def units(text, codec="utf-16-le"):
    return len(text.encode(codec)) // len("a".encode(codec))


class Editor:
    def __init__(self, client, root, capabilities):
        self.client, self.root, self.capabilities = client, root, capabilities
        self.codec = {"utf-8": "utf-8"}.get(capabilities.position_encoding, "utf-16-le")
        self.texts, self.version = {}, 0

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

    async def _diagnostics(self, name):
        async with asyncio.timeout(_WAIT_SECONDS):
            while self.id(name).uri not in self.client.diagnostics:
                await asyncio.sleep(0.01)
        return list(self.client.diagnostics[self.id(name).uri])

    async def after(self, name, notify):
        """The diagnostics of `name` that follow a notification."""
        await self.symbols(name)  # drains those that are on their way
        self.client.diagnostics.pop(self.id(name).uri, None)
        notify()
        return await self._diagnostics(name)

    async def open(self, name, text=None, language="cuda"):
        self.texts[name] = self.text(name) if text is None else text
        item = types.TextDocumentItem(self.id(name).uri, language, 0, self.texts[name])
        params = types.DidOpenTextDocumentParams(item)
        return await self.after(name, lambda: self.client.text_document_did_open(params))

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id(name)))

    def _change(self, name, change):
        self.version += 1
        item = types.VersionedTextDocumentIdentifier(self.version, self.id(name).uri)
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

    async def actions(self, name, marked, only=None):
        at = self.position(name, marked)
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(self.id(name), types.Range(at, at), context)
        return {a.title: a for a in await self.client.text_document_code_action_async(params)}

    def applied(self, action):
        """The new text of each file that the action touches."""
        files, edits = {}, dict(action.edit.changes or {})
        for change in action.edit.document_changes or ():
            if isinstance(change, types.CreateFile):
                files[self.name(change.uri)] = ""
            else:
                edits[change.text_document.uri] = change.edits
        for uri, text_edits in edits.items():
            name = self.name(uri)
            old = new = files[name] if name in files else self.text(name)
            for edit in reversed(text_edits):
                start, end = (self.offset(old, at) for at in (edit.range.start, edit.range.end))
                new = new[:start] + edit.new_text + new[end:]
            files[name] = new
        return files


@asynccontextmanager
async def start_editor(root, kind="visual-studio-code"):
    """`kind` names one of pytest-lsp's recorded editors, or is the capabilities themselves."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PORTER_DEBUG": "1"}
    config = ClientServerConfig([sys.executable, "-m", "porter", "lsp"], server_env=environment)
    client = await config.start()
    capabilities = client_capabilities(kind) if isinstance(kind, str) else kind
    params = types.InitializeParams(capabilities, root_uri=root and root.as_uri())
    result = await client.initialize_session(params)
    try:
        yield Editor(client, root, result.capabilities)
    finally:
        await client.shutdown_session()
        await client.stop()
