"""Listing quick fixes and "Port this file". Nothing is ported here, and no source is read."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lsprotocol import types

from porter.english import plural
from porter.lsp.positions import Positions
from porter.lsp.review import Review
from porter.lsp.snapshot import Snapshot
from porter.lsp.workspace import file_of
from porter.model import Span
from porter.project.resolve import is_keeping_cuda

QUICK_FIX = "quickfix"
PORT_FILE = "source.portFile"

_PORT_HERE_TITLE = "Port this code"
_PORT_FILE_TITLE = "Port this file to HIP"
_PORT_HEADERS_TITLE = "Port this file and the headers that it includes"
_UPDATE_FILE_TITLE = "Update the AMD build of this file"
_UPDATE_HEADERS_TITLE = "Update the AMD build of this file and the headers that it includes"
_INCLUDE = re.compile(r"#\s*include")

Verb = Literal["port-here", "port-file", "port-headers", "ignore"]


@dataclass(frozen=True)
class Choice:
    """What the editor hands back when an action is chosen. `digest` is of the text it was for."""

    verb: Verb
    uri: str
    digest: str
    start: int
    end: int
    code: str

    @property
    def selection(self) -> Span:
        return Span(self.start, self.end)


class _Offer(NamedTuple):
    verb: Verb
    title: str
    kinds: Sequence[str] = (QUICK_FIX,)
    diagnostics: Sequence[types.Diagnostic] = ()
    is_preferred: bool | None = None
    code: str = ""


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def code_actions(
    snapshot: Snapshot, review: Review | None, params: types.CodeActionParams
) -> list[tuple[types.CodeAction, Choice]]:
    """The actions, without edits. `review` is `None` while the text's port is not finished."""
    uri, context = params.text_document.uri, params.context
    text = snapshot.buffers[uri].text
    selection, digest = Positions(text, snapshot.encoding).span(params.range), digest_of(text)
    if review is None:
        offers = _possible(text, context, _is_keeping_cuda(uri))
    elif review.keep_cuda:
        offers = _known_keeping_cuda(review, selection, context)
    else:
        offers = _known(review, selection)
    only = tuple(f"{getattr(kind, 'value', kind)}." for kind in context.only or ())
    found = {}
    for offer in offers:
        if kinds := [kind for kind in offer.kinds if not only or f"{kind}.".startswith(only)]:
            fixed = list(offer.diagnostics) or None
            action = types.CodeAction(offer.title, kinds[0], fixed, offer.is_preferred)
            found[offer.title] = action, Choice(offer.verb, uri, digest, *selection, offer.code)
    return list(found.values())


def _known(review: Review, selection: Span) -> Iterator[_Offer]:
    notes, indices = review.notes_at(selection), review.places_at(selection)
    if indices and review.can_port_only(indices):
        reasons = {review.places[i].reason for i in indices if review.places[i].has_edits}
        title = f"Port this: {reasons.pop()}" if len(reasons) == 1 else _PORT_HERE_TITLE
        fixed = [note.diagnostic for note in notes]
        yield _Offer("port-here", title, diagnostics=fixed, is_preferred=True)
    kinds = _whole_file_kinds(bool(indices or notes))
    if review.has_edits:
        yield _Offer("port-file", _PORT_FILE_TITLE, kinds)
    if review.headers:
        this = "this file and " if review.has_edits else ""
        title = f"Port {this}the {plural(review.headers, 'header')} that it includes"
        yield _Offer("port-headers", title, kinds)
    yield from (_ignoring(note.diagnostic) for note in notes if note.ignoring)


def _known_keeping_cuda(
    review: Review, selection: Span, context: types.CodeActionContext
) -> Iterator[_Offer]:
    """A file has few edits in this mode, and they are made together."""
    notes = review.notes_at(selection)
    is_asked = context.trigger_kind != types.CodeActionTriggerKind.Automatic
    kinds = _whole_file_kinds(bool(is_asked or notes or review.places_at(selection)))
    if review.has_edits:
        yield _Offer("port-file", _UPDATE_FILE_TITLE, kinds, is_preferred=True)
    if review.headers:
        yield _Offer("port-headers", _UPDATE_HEADERS_TITLE, [PORT_FILE])
    yield from (_ignoring(note.diagnostic) for note in notes if note.ignoring)


def _is_keeping_cuda(uri: str) -> bool:
    file = file_of(uri)
    return bool(file and is_keeping_cuda(file))


def _possible(text: str, context: types.CodeActionContext, keep_cuda: bool) -> Iterator[_Offer]:
    """All that may apply. An editor that asks by itself is spared a light bulb on every line."""
    shown = [diagnostic for diagnostic in context.diagnostics if diagnostic.source == "porter"]
    at_cursor = bool(shown) or context.trigger_kind != types.CodeActionTriggerKind.Automatic
    if at_cursor and not keep_cuda:
        yield _Offer("port-here", _PORT_HERE_TITLE)
    kinds = _whole_file_kinds(at_cursor)
    yield _Offer("port-file", _UPDATE_FILE_TITLE if keep_cuda else _PORT_FILE_TITLE, kinds)
    if _INCLUDE.search(text):
        title = _UPDATE_HEADERS_TITLE if keep_cuda else _PORT_HEADERS_TITLE
        yield _Offer("port-headers", title, kinds)
    yield from map(_ignoring, shown)


def _whole_file_kinds(at_cursor: bool) -> list[str]:
    """Editors show only quick fixes beside the cursor, and source actions in a menu apart."""
    return [QUICK_FIX, PORT_FILE] if at_cursor else [PORT_FILE]


def _ignoring(diagnostic: types.Diagnostic) -> _Offer:
    title = f"Ignore {diagnostic.code} on this line"
    return _Offer("ignore", title, diagnostics=[diagnostic], code=str(diagnostic.code))
