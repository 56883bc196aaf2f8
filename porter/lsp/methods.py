"""The protocol's methods. A handler either returns at once or awaits a worker."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from lsprotocol import converters, types
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from porter.lsp.actions import PORT_FILE, QUICK_FIX, Choice, code_actions
from porter.lsp.answers import ANSWERS, workspace_symbols
from porter.lsp.edits import Client
from porter.lsp.session import Session
from porter.lsp.snapshot import Snapshot
from porter.lsp.tokens import LEGEND
from porter.version import version

# Findings are worked out once typing has paused for this long.
_PAUSE_SECONDS = 0.15
# An editor lists actions at each move of the cursor, which must not port a whole library.
_MOST_HEADERS_UNASKED = 8
_APPLY = "porter.applyAction"
_CONVERTER = converters.get_converter()


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: Any) -> Iterator[tuple[Any, ...]]:
        """pygls would clip the change's positions to its own idea of lines before we saw them."""
        yield _changed, (params,), None

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> None:  # type: ignore[override]
        """pygls would answer a cancellation, and let the command run on."""
        if params.command != _APPLY or len(params.arguments or ()) != 1:
            raise JsonRpcInvalidParams(f"porter's only command is {_APPLY}, with one argument")
        await _apply(*params.arguments or ())


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """pygls prints a traceback for each error that we answer with, and these are no faults."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, JsonRpcContentModified | JsonRpcInvalidParams)


logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_worth_logging)
server = LanguageServer("porter", version(), protocol_cls=_Protocol)
session = Session(server)


def _client() -> Client:
    return Client.of(server.client_capabilities)


def _roots() -> tuple[str, ...]:
    uris = [folder.uri for folder in server.workspace.folders.values()]
    return tuple(filter(None, uris or [server.workspace.root_uri]))


@server.feature(types.INITIALIZE)
async def _initialize(params: types.InitializeParams) -> None:
    encoding = types.PositionEncodingKind(server.workspace.position_encoding or "utf-16").value
    session.move_to(Snapshot(encoding, _roots()))
    await session.scheduler.start()


@server.feature(types.SHUTDOWN)
def _shutdown(params: None) -> None:
    session.stop_publishing()


@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
    session.move_to(session.snapshot._replace(roots=_roots()).after_disk_change())


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    session.move_to(session.snapshot.opened(params.text_document), params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    item = params.text_document
    edited = session.snapshot.edited(item.uri, params.content_changes, item.version)
    session.move_to(edited, item.uri, _PAUSE_SECONDS)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    session.move_to(session.snapshot.closed(params.text_document.uri), params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    session.move_to(session.snapshot.after_disk_change(), params.text_document.uri)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _disk_changed(params: types.DidChangeWatchedFilesParams) -> None:
    session.move_to(session.snapshot.after_disk_change(), pause=_PAUSE_SECONDS)


async def _answer(method: str, params: Any) -> object:
    return await session.ask(method, params.text_document.uri, partial(ANSWERS[method], params))


for _method in ANSWERS:
    _options = LEGEND if _method == types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL else None
    server.feature(_method, _options)(partial(_answer, _method))


@server.feature(types.WORKSPACE_SYMBOL)
async def _workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    job = partial(workspace_symbols, params.query)
    return await session.work(types.WORKSPACE_SYMBOL, job) or []


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions([QUICK_FIX, PORT_FILE], resolve_provider=True),
)
async def _code_actions(
    params: types.CodeActionParams,
) -> Sequence[types.CodeAction | types.Command] | None:
    uri, client = params.text_document.uri, _client()
    if uri not in session.snapshot.buffers:
        return None
    if not client.takes_edits_later:
        return await _with_edits(params, client)
    listed = code_actions(session.snapshot, session.known_review(uri), params)
    return [_deferred(action, choice, client) for action, choice in listed]


def _deferred(
    action: types.CodeAction, choice: Choice, client: Client
) -> types.CodeAction | types.Command:
    if client.resolves_edits:
        action.data = asdict(choice)
        return action
    action.command = types.Command(action.title, _APPLY, arguments=[asdict(choice)])
    return action.command if client.takes_only_commands else action


async def _with_edits(params: types.CodeActionParams, client: Client) -> list[types.CodeAction]:
    """For an editor that has no way to take an edit later."""
    uri = params.text_document.uri
    review = session.known_review(uri) or await session.review(types.CODE_ACTION_RESOLVE, uri)
    snapshot, found = session.snapshot, []
    for action, choice in code_actions(snapshot, review, params):
        is_slow = choice.verb == "port-headers" and review.headers > _MOST_HEADERS_UNASKED
        if is_slow and not (action.kind == PORT_FILE and params.context.only):
            continue
        fix = await session.fix(choice, client)
        if session.snapshot is not snapshot:
            raise JsonRpcContentModified("a file changed while the actions were listed")
        if not isinstance(fix, str):
            action.edit = fix
            found.append(action)
    return found


@server.feature(types.CODE_ACTION_RESOLVE)
async def _resolve(action: types.CodeAction) -> types.CodeAction:
    if action.data is not None:
        action.edit = await _edit_for(action.data)
    return action


@server.command(_APPLY)
async def _apply(data: object) -> None:
    if edit := await _edit_for(data):
        result = await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit))
        if not result.applied:
            reason = result.failure_reason or "it gave no reason"
            session.tell(f"porter: the editor did not apply the edit: {reason}")


async def _edit_for(data: object) -> types.WorkspaceEdit | None:
    """Where there is none, the user is told why."""
    try:
        choice = _CONVERTER.structure(data, Choice)
    except ExceptionGroup as error:
        raise JsonRpcInvalidParams("this is no action that porter listed") from error
    try:
        fix = await session.fix(choice, _client())
    except JsonRpcContentModified as error:
        session.tell(f"porter: {error.message}. Choose the action again.")
        raise
    if isinstance(fix, str):
        session.tell(f"porter: {fix}")
        return None
    return fix
