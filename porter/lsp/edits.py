"""The engine's changes as workspace edits, with the includes and support headers they need."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from lsprotocol import types

from porter import support
from porter.analysis.installed import support_home
from porter.encoding import text_of
from porter.engine.file import UnitPort
from porter.engine.includes import include_changes
from porter.engine.splice import resolve
from porter.engine.support_files import support_files
from porter.languages import is_support_header
from porter.lsp.document import Document
from porter.lsp.positions import Positions
from porter.lsp.snapshot import Snapshot
from porter.model import Change, Replacement, Span


class Client(NamedTuple):
    """What the editor's workspace edits can hold, and how it can take one after listing actions."""

    takes_document_changes: bool
    creates_files: bool
    resolves_edits: bool
    applies_edits: bool
    takes_only_commands: bool

    @property
    def takes_edits_later(self) -> bool:
        return self.resolves_edits or self.applies_edits

    @classmethod
    def of(cls, capabilities: types.ClientCapabilities) -> "Client":
        workspace, documents = capabilities.workspace, capabilities.text_document
        edits = workspace.workspace_edit if workspace else None
        operations = (edits.resource_operations if edits else None) or ()
        creates_files = types.ResourceOperationKind.Create in operations
        actions = documents.code_action if documents else None
        resolving = actions.resolve_support if actions else None
        return cls(
            takes_document_changes=creates_files or bool(edits and edits.document_changes),
            creates_files=creates_files,
            resolves_edits=bool(resolving and "edit" in resolving.properties),
            applies_edits=bool(workspace and workspace.apply_edit),
            takes_only_commands=not (actions and actions.code_action_literal_support),
        )


class FileEdit(NamedTuple):
    document: Document
    replacements: Sequence[Replacement]
    pieces: frozenset[str] = frozenset()


def port_for(document: Document, client: Client) -> UnitPort:
    """The port with its support code pasted in, where its headers cannot be created."""
    port = document.port
    if document.settings.keep_cuda:  # Pasting would write each line with a CUDA name twice.
        return port if document.is_file else document.embedded_port
    topics = {piece.topic for piece in support.pieces_for(port.pieces)}
    project = document.project
    home = support_home(port.unit)
    paths = (home + support.header_path(topic, project.read) for topic in topics)
    exist = all(path in project.paths for path in paths)
    can_create = client.creates_files and document.is_file
    return port if exist or can_create else document.embedded_port


def own_changes(port: UnitPort) -> list[Change]:
    """The rules' changes, without the includes that the engine adds for them."""
    if port.unit.settings.keep_cuda:
        return port.changes
    added = list(include_changes(port.unit, port.changes))
    return [change for change in port.changes if change not in added]


def part_of(document: Document, port: UnitPort, changes: list[Change]) -> FileEdit:
    source = document.source
    with_includes = [*include_changes(port.unit, changes), *changes]
    home = support_home(port.unit)
    needs = {support.placed(need, home) for change in changes for need in change.needs}
    return FileEdit(
        document, resolve(source.text, with_includes, source.newline), port.pieces & needs
    )


def single_edit(
    client: Client, snapshot: Snapshot, uri: str, replacement: Replacement
) -> types.WorkspaceEdit:
    """For an open file, and a replacement that needs no support code."""
    positions = Positions(snapshot.buffers[uri].text, snapshot.encoding)
    return _packed(client, snapshot, {uri: _text_edits(positions, [replacement])}, [])


def support_texts(document: Document, pieces: Set[str]) -> dict[str, str]:
    """The new text of each file of `porter_support/` that must change to supply these pieces."""
    if not document.settings.keep_cuda:

        def existing(path: str) -> str | None:
            header = document.other(path)
            return header.source.text if header else None

        return support.render_headers(pieces, existing)
    folder = document.folder
    unsaved = {path: folder.read(path) or b"" for path in folder.buffers if is_support_header(path)}
    files = support_files(folder.tree._replace(in_memory=unsaved), pieces, document.settings)
    return {file.path: text_of(file.new) for file in files} if document.is_file else {}


def workspace_edit(
    client: Client, snapshot: Snapshot, files: Sequence[FileEdit], supported: Mapping[str, str]
) -> types.WorkspaceEdit:
    """`supported` holds the `support_texts` of the files."""
    anchor = files[0].document
    edits = {
        file.document.uri: _text_edits(file.document.positions, file.replacements)
        for file in files
        if file.replacements
    }
    created = []
    for path, text in supported.items():
        if header := anchor.other(path):
            whole = header.positions.range(Span(0, len(header.source.text)))
        else:
            whole = types.Range(types.Position(0, 0), types.Position(0, 0))
            created.append(types.CreateFile(anchor.uri_of(path)))
        edits[anchor.uri_of(path)] = [types.TextEdit(whole, text)]
    return _packed(client, snapshot, edits, created)


def _packed(
    client: Client,
    snapshot: Snapshot,
    edits: dict[str, list[types.TextEdit]],
    created: list[types.CreateFile],
) -> types.WorkspaceEdit:
    if not client.takes_document_changes:
        return types.WorkspaceEdit(changes=edits)
    versions = {uri: buffer.version for uri, buffer in snapshot.buffers.items()}
    document_edits = [
        types.TextDocumentEdit(
            types.OptionalVersionedTextDocumentIdentifier(uri, versions.get(uri)), text_edits
        )
        for uri, text_edits in edits.items()
    ]
    return types.WorkspaceEdit(document_changes=[*created, *document_edits])


def _text_edits(positions: Positions, replacements: Sequence[Replacement]) -> list[types.TextEdit]:
    """Edits that touch are joined, since editors disagree on the order of those at one place."""
    joined: list[tuple[Span, str]] = []
    for start, end, text, _ in replacements:
        if joined and joined[-1][0].end == start:
            before, head = joined.pop()
            start, text = before.start, head + text
        joined.append((Span(start, end), text))
    return [types.TextEdit(positions.range(span), text) for span, text in joined]
