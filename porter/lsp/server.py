"""The protocol's methods, each answered by one function of a `Document`."""

import asyncio
import gc
import os
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from porter.lsp import actions, navigation
from porter.lsp.diagnostics import diagnostics
from porter.lsp.document import Document
from porter.lsp.edits import Client
from porter.lsp.hints import inlay_hints
from porter.lsp.hover import hover
from porter.lsp.tokens import LEGEND, semantic_tokens
from porter.lsp.workspace import Workspace, file_of
from porter.reports.summary import porter_version

Answer = TypeVar("Answer", bound=Callable[[Document, Any], object])

# Findings are worked out once typing has paused for this long.
_PAUSE_SECONDS = 0.15


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: Any) -> Iterator[tuple[Any, ...]]:
        """pygls would clip the change's positions to its own idea of lines before we saw them."""
        yield _changed, (params,), None


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("porter", porter_version(), protocol_cls=_Protocol)
        self.files = Workspace(self._warn)
        self._warned: set[str] = set()
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._edited: dict[str, None] = {}
        self._publishing: asyncio.Task[None] | None = None

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def guarded(self, work: Callable[[], Any]) -> Any:
        """A fault of ours on half-typed code costs one answer, and goes to the editor's log."""
        try:
            return work()
        except Exception:
            if os.environ.get("PORTER_DEBUG"):
                raise
            text = traceback.format_exc()
            self.window_log_message(types.LogMessageParams(types.MessageType.Error, text))
            return None

    def answers(self, method: str, options: object = None) -> Callable[[Answer], Answer]:
        """Registers a function of an open document and the request's parameters."""

        def register(answer: Answer) -> Answer:
            def ask(params: Any) -> object:
                document = self.files.document(params.text_document.uri)
                return answer(document, params) if document else None

            self.feature(method, options)(lambda params: self.guarded(lambda: ask(params)))
            return answer

        return register

    def publish_soon(self, edited: str | None = None, pause: float = 0) -> None:
        if edited:
            self._edited[edited] = None
        if self._publishing:
            self._publishing.cancel()
        self._publishing = asyncio.ensure_future(self._publish(pause))

    async def _publish(self, pause: float) -> None:
        """The edited files first; then the other open ones, which may include them."""
        await asyncio.sleep(pause)
        for uri in dict.fromkeys([*self._edited, *self.files.buffers]):
            found = self.guarded(partial(self._diagnostics, uri)) or []
            if uri in self._edited or found != self._published.get(uri):
                buffer = self.files.buffers.get(uri)
                version = buffer.version if buffer else None
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, found, version)
                )
            self._published[uri] = found
            self._edited.pop(uri, None)
            await asyncio.sleep(0.001)  # lets waiting requests through

    def _diagnostics(self, uri: str) -> list[types.Diagnostic]:
        document = self.files.document(uri)
        return diagnostics(document) if document else []

    def take_roots(self) -> None:
        uris = [folder.uri for folder in self.workspace.folders.values()] or [
            self.workspace.root_uri
        ]
        self.files.roots = [root for uri in uris if uri and (root := file_of(uri))]
        self.files.reread()

    @property
    def client(self) -> Client:
        workspace = self.client_capabilities.workspace
        edits = workspace.workspace_edit if workspace else None
        operations = (edits.resource_operations if edits else None) or ()
        creates_files = types.ResourceOperationKind.Create in operations
        versions = {uri: buffer.version for uri, buffer in self.files.buffers.items()}
        return Client(
            creates_files or bool(edits and edits.document_changes), creates_files, versions
        )


server = Server()


def serve() -> None:
    # The protocol's thousands of classes would otherwise slow each full collection.
    gc.freeze()
    server.start_io()


@server.feature(types.INITIALIZE)
def _initialize(params: types.InitializeParams) -> None:
    encoding = server.workspace.position_encoding or "utf-16"
    server.files.encoding = types.PositionEncodingKind(encoding).value
    server.take_roots()


@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
    server.take_roots()
    server.publish_soon()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    server.files.open(params.text_document)
    server.publish_soon(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    item = params.text_document
    server.files.change(item.uri, params.content_changes, item.version)
    server.publish_soon(item.uri, _PAUSE_SECONDS)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    server.files.close(params.text_document.uri)
    server.publish_soon(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    server.files.reread()
    server.publish_soon(params.text_document.uri)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _disk_changed(params: types.DidChangeWatchedFilesParams) -> None:
    server.files.reread()
    server.publish_soon(pause=_PAUSE_SECONDS)


@server.answers(types.TEXT_DOCUMENT_HOVER)
def _hover(document: Document, params: types.HoverParams) -> types.Hover | None:
    found = hover(document, document.positions.offset(params.position))
    if not found:
        return None
    text = types.MarkupContent(types.MarkupKind.Markdown, found[1])
    return types.Hover(text, document.positions.range(found[0]))


@server.answers(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([actions.QUICK_FIX, actions.PORT_FILE])
)
def _code_actions(document: Document, params: types.CodeActionParams) -> list[types.CodeAction]:
    found = actions.code_actions(document, document.positions.span(params.range), server.client)
    only = tuple(f"{getattr(kind, 'value', kind)}." for kind in params.context.only or ())
    by_title: dict[str, types.CodeAction] = {}
    for action in found:
        if not only or f"{action.kind}.".startswith(only):
            by_title.setdefault(action.title, action)
    return list(by_title.values())


@server.answers(types.TEXT_DOCUMENT_INLAY_HINT)
def _inlay_hints(document: Document, params: types.InlayHintParams) -> list[types.InlayHint]:
    return inlay_hints(document, document.positions.span(params.range))


@server.answers(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)
def _tokens(document: Document, params: types.SemanticTokensParams) -> types.SemanticTokens:
    return types.SemanticTokens(semantic_tokens(document))


@server.answers(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _symbols(document: Document, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    return navigation.document_symbols(document)


@server.answers(types.TEXT_DOCUMENT_DEFINITION)
def _definition(document: Document, params: types.DefinitionParams) -> list[types.Location]:
    at = document.name_at(document.positions.offset(params.position))
    return [symbol.location for symbol in navigation.definitions(document, at)] if at else []


@server.answers(types.TEXT_DOCUMENT_REFERENCES)
def _references(document: Document, params: types.ReferenceParams) -> list[types.Location]:
    at = document.name_at(document.positions.offset(params.position))
    return navigation.references(document, at, params.context.include_declaration) if at else []


@server.feature(types.WORKSPACE_SYMBOL)
def _workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    def search() -> list[types.SymbolInformation]:
        anchors = server.files.one_document_a_folder()
        return [
            found for one in anchors for found in navigation.workspace_symbols(one, params.query)
        ]

    return server.guarded(search) or []
