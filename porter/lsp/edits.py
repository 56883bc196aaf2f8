"""The engine's changes as workspace edits, with the includes and support headers they need."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lsprotocol import types

from porter import support
from porter.engine.file import UnitPort
from porter.engine.includes import include_changes
from porter.engine.splice import resolve
from porter.lsp.document import Document
from porter.model import Change, Replacement, Span


class Client(NamedTuple):
    """What the editor's workspace edits can hold. `versions` are those of its open documents."""

    takes_document_changes: bool
    creates_files: bool
    versions: Mapping[str, int]


class FileEdit(NamedTuple):
    document: Document
    replacements: Sequence[Replacement]
    pieces: frozenset[str] = frozenset()


def port_for(document: Document, client: Client) -> UnitPort:
    """The port with its support code pasted in, where its headers cannot be created."""
    port = document.port
    topics = {piece.topic for piece in support.pieces_for(port.pieces)}
    exist = all(support.header_path(topic) in document.project.paths for topic in topics)
    can_create = client.creates_files and document.uri.startswith("file:")
    return port if exist or can_create else document.embedded_port


def own_changes(port: UnitPort) -> list[Change]:
    """The rules' changes, without the includes that the engine adds for them."""
    added = list(include_changes(port.unit, port.changes))
    return [change for change in port.changes if change not in added]


def part_of(document: Document, port: UnitPort, changes: list[Change]) -> FileEdit:
    source = document.source
    with_includes = [*include_changes(port.unit, changes), *changes]
    needs = {need for change in changes for need in change.needs}
    return FileEdit(
        document, resolve(source.text, with_includes, source.newline), port.pieces & needs
    )


def workspace_edit(client: Client, files: Sequence[FileEdit]) -> types.WorkspaceEdit:
    anchor = files[0].document
    edits = {file.document.uri: _text_edits(file) for file in files}
    created = []

    def existing(path: str) -> str | None:
        header = anchor.other(path)
        return header.source.text if header else None

    pieces = {piece for file in files for piece in file.pieces}
    for path, text in support.render_headers(pieces, existing).items():
        if header := anchor.other(path):
            whole = header.positions.range(Span(0, len(header.source.text)))
        else:
            whole = types.Range(types.Position(0, 0), types.Position(0, 0))
            created.append(types.CreateFile(anchor.uri_of(path)))
        edits[anchor.uri_of(path)] = [types.TextEdit(whole, text)]
    if not client.takes_document_changes:
        return types.WorkspaceEdit(changes=edits)
    document_edits = [
        types.TextDocumentEdit(
            types.OptionalVersionedTextDocumentIdentifier(uri, client.versions.get(uri)), text_edits
        )
        for uri, text_edits in edits.items()
    ]
    return types.WorkspaceEdit(document_changes=[*created, *document_edits])


def _text_edits(file: FileEdit) -> list[types.TextEdit]:
    """Edits that touch are joined, since editors disagree on the order of those at one place."""
    joined: list[tuple[Span, str]] = []
    for start, end, text, _ in file.replacements:
        if joined and joined[-1][0].end == start:
            before, head = joined.pop()
            start, text = before.start, head + text
        joined.append((Span(start, end), text))
    return [types.TextEdit(file.document.positions.range(span), text) for span, text in joined]
