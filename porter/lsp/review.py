"""What is kept of a file's port: its diagnostics, and enough to list actions without porting."""

from collections.abc import Sequence
from typing import NamedTuple

from lsprotocol import types

from porter.engine.file import UnitPort
from porter.errors import PorterError
from porter.lsp.document import Document
from porter.lsp.edits import own_changes, support_texts
from porter.model import Remark, Replacement, Span

_MOST_FINDINGS = 5
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class Note(NamedTuple):
    """A finding. `about` is the code that a fix for it would port; `ignoring` silences it."""

    remark: Remark
    diagnostic: types.Diagnostic
    about: Span
    ignoring: Replacement | None


class Spot(NamedTuple):
    """A change, without its edits."""

    at: Span
    reason: str
    has_edits: bool


class Review(NamedTuple):
    """`places` stand for the port's `own_changes`, in order. `headers` counts the included ones.

    In a tree that keeps CUDA, a file also `has_edits` if only `porter_support/` must change for it.
    """

    notes: Sequence[Note] = ()
    places: Sequence[Spot] = ()
    has_edits: bool = False
    headers: int = 0
    is_native: bool = False
    keep_cuda: bool = False

    def notes_at(self, selection: Span) -> list[Note]:
        return [note for note in self.notes if _touch(note.remark.at, selection)][:_MOST_FINDINGS]

    def places_at(self, selection: Span) -> list[int]:
        """The indices of the changes that a quick fix there makes."""
        spans = [selection, *(note.about for note in self.notes_at(selection))]
        found = {i for span in spans for i, p in enumerate(self.places) if _touch(p.at, span)}
        return sorted(found) if any(self.places[i].has_edits for i in found) else []

    def can_port_only(self, indices: list[int]) -> bool:
        """With `warp = "native"`, code is widened together or not at all."""
        editing = {i for i, place in enumerate(self.places) if place.has_edits}
        return not self.is_native or editing.issubset(indices)


def review(document: Document) -> Review:
    return Review() if document.is_excluded else review_of(document, document.port)


def review_of(document: Document, port: UnitPort) -> Review:
    return Review(
        [_note(document, remark) for remark in port.remarks],
        [Spot(change.at, change.reason, bool(change.edits)) for change in own_changes(port)],
        bool(port.replacements) or _lacks_support(document, port),
        len(document.headers),
        document.settings.warp == "native",
        document.settings.keep_cuda,
    )


def _lacks_support(document: Document, port: UnitPort) -> bool:
    try:
        is_served = document.settings.keep_cuda and port.pieces
        return bool(is_served and (not document.is_file or support_texts(document, port.pieces)))
    except PorterError:  # The action says what is wrong.
        return True


def _touch(first: Span, second: Span) -> bool:
    return first.start <= second.end and second.start <= first.end


def _note(document: Document, remark: Remark) -> Note:
    diagnostic = types.Diagnostic(
        range=document.positions.range(remark.at),
        message=remark.message,
        severity=_SEVERITIES[remark.severity],
        code=remark.code,
        source="porter",
    )
    # A finding at a function's name is about the whole function.
    function = document.source.function_at(remark.at.start) if document.is_cpp else None
    about = function.span if function and function.name_span == remark.at else remark.at
    return Note(remark, diagnostic, about, _ignore_comment(document, remark))


def _ignore_comment(document: Document, remark: Remark) -> Replacement | None:
    """A comment on a line of its own, where that is safe: not in a string or a continued line."""
    source = document.source
    line = source.line_at(remark.at.start)
    if not document.is_cpp or (line.start and source.code[line.start - 1] != "\n"):
        return None
    text = f"{source.indent_at(line.start)}// porter: ignore[{remark.code}]{source.newline}"
    return Replacement(line.start, line.start, text, "")
