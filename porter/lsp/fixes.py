"""The edit of a chosen action, or a sentence that says why there is none."""

from collections import Counter

from lsprotocol import types

from porter.engine.splice import splice
from porter.errors import PorterError
from porter.lsp.actions import Choice
from porter.lsp.document import Document
from porter.lsp.edits import (
    Client,
    FileEdit,
    own_changes,
    part_of,
    port_for,
    single_edit,
    support_texts,
    workspace_edit,
)
from porter.lsp.review import Review, review_of
from porter.lsp.snapshot import Snapshot
from porter.lsp.workspace import Workspace
from porter.model import Span

Fix = types.WorkspaceEdit | str

_NOTHING = "there is nothing to port here."
_NOT_ALONE = 'this code cannot be ported before the rest of its file. Use "Port this file to HIP".'


def ignore_fix(choice: Choice, review: Review, snapshot: Snapshot, client: Client) -> Fix:
    for note in reversed(review.notes_at(choice.selection)):
        if note.remark.code == choice.code and note.ignoring:
            return single_edit(client, snapshot, choice.uri, note.ignoring)
    return f"there is no {choice.code} finding here that a comment can silence."


def port_fix(choice: Choice, client: Client, files: Workspace) -> Fix:
    # Other programs write files too, and few editors say so. But a list is asked for too often.
    if client.takes_edits_later:
        files.reread()
    document = files.document(choice.uri)
    if not document:
        return "this file is too large to port."
    if document.is_excluded:
        return f"{document.path} is excluded or ignored, so it is not ported."
    if choice.verb == "port-here" and not document.settings.keep_cuda:
        edits = _part(document, choice.selection, client)
    else:
        headers = document.headers if choice.verb == "port-headers" else []
        edits = _whole_files([document, *headers], client)
    if isinstance(edits, str):
        return edits
    for edit in edits:
        if not edit.document.is_current:
            return f"{edit.document.path} changed while it was ported. Choose the action again."
    try:
        supported = support_texts(document, {piece for edit in edits for piece in edit.pieces})
    except PorterError as error:
        return f"{error}."
    if not (supported or any(edit.replacements for edit in edits)):
        return _NOTHING
    for path, text in supported.items():
        # No edit can make a script executable.
        if not document.other(path) and (text.startswith("#!") or not client.creates_files):
            return f"the editor cannot create {path}. Run `porter port --in-place` on the tree."
    return workspace_edit(client, files.snapshot, edits, supported)


def _part(document: Document, selection: Span, client: Client) -> list[FileEdit] | str:
    """Part of a port, unless making it would keep porter from making the rest.

    That can happen: a file with no CUDA name left counts as HIP, which is never edited.
    """
    port = port_for(document, client)
    review, changes = review_of(document, port), own_changes(port)
    indices = review.places_at(selection)
    if not indices:
        return _NOTHING
    if not review.can_port_only(indices):
        return _NOT_ALONE
    chosen = set(indices)
    edit = part_of(document, port, [changes[i] for i in indices])
    if rest := Counter(c.reason for i, c in enumerate(changes) if i not in chosen and c.edits):
        later = document.edited(splice(document.source.text, edit.replacements)).port
        if rest - Counter(change.reason for change in later.changes):
            return _NOT_ALONE
    return [edit]


def _whole_files(documents: list[Document], client: Client) -> list[FileEdit] | str:
    edits = []
    for document in documents:
        port = port_for(document, client)
        if port.replacements or (port.pieces and document.settings.keep_cuda):
            edits.append(FileEdit(document, port.replacements, port.pieces))
    return edits or _NOTHING
