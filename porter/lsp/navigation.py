"""Symbols, definitions and references for kernels and device functions, across files."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from porter.languages import C_FAMILY, language_of_path
from porter.lsp.document import Document
from porter.model import Span
from porter.project.file_sets import FileSet
from porter.syntax.outline import Function

_MOST_SYMBOLS = 1000
_KINDS = {"cute-struct": types.SymbolKind.Struct, "cute-layout": types.SymbolKind.Variable}
_MARKS = (b"__global__", b"__device__", b"cute", b"numba")


class Symbol(NamedTuple):
    """`function` is `None` in Python. `kind` is as in the JSON report."""

    document: Document
    name: str
    kind: str
    span: Span
    name_span: Span
    function: Function | None = None

    @property
    def is_definition(self) -> bool:
        return not self.function or bool(self.function.body)

    @property
    def key(self) -> tuple[str, Span]:
        return self.document.path, self.name_span

    @property
    def location(self) -> types.Location:
        return types.Location(self.document.uri, self.document.positions.range(self.name_span))


def symbols_in(document: Document, name: str | None = None) -> list[Symbol]:
    functions = document.functions_by_name.get(name, []) if name else document.functions
    items = (item for item in document.python_items if item.name and name in (None, item.name))
    return [
        *(
            Symbol(document, f.name, document.unit.semantic.space(f), f.span, f.name_span, f)
            for f in functions
        ),
        *(Symbol(document, item.name, item.kind, item.span, item.name_span) for item in items),
    ]


def document_symbols(document: Document) -> list[types.DocumentSymbol]:
    return [
        types.DocumentSymbol(
            name=symbol.name,
            kind=_KINDS.get(symbol.kind, types.SymbolKind.Function),
            range=document.positions.range(
                Span(
                    min(symbol.span.start, symbol.name_span.start),
                    max(symbol.span.end, symbol.name_span.end),
                )
            ),
            selection_range=document.positions.range(symbol.name_span),
            detail=symbol.kind,
        )
        for symbol in symbols_in(document)
    ]


def workspace_symbols(anchor: Document, query: str) -> Iterator[types.SymbolInformation]:
    """The definitions in `anchor`'s folder whose names hold `query`, in any letter case."""
    wanted, count = query.lower(), 0
    for path in _searched_paths(anchor):
        data = anchor.project.read(path) or b""
        if wanted.encode() not in data.lower() or not (wanted or any(m in data for m in _MARKS)):
            continue
        document = anchor.other(path)
        for symbol in symbols_in(document) if document else ():
            if symbol.is_definition and wanted in symbol.name.lower():
                kind = _KINDS.get(symbol.kind, types.SymbolKind.Function)
                yield types.SymbolInformation(
                    location=symbol.location,
                    name=symbol.name,
                    kind=kind,
                    container_name=symbol.kind,
                )
                count += 1
        if count >= _MOST_SYMBOLS:
            return


def _searched_paths(anchor: Document) -> list[str]:
    paths = anchor.project.paths - anchor.folder.left_out | {anchor.path}
    return sorted(path for path in paths if language_of_path(path) in (*C_FAMILY, "python"))


def _holding(anchor: Document, name: str) -> list[Document]:
    """The files in `anchor`'s language that hold the name."""
    paths = (
        p for p in _searched_paths(anchor) if (language_of_path(p) == "python") == anchor.is_python
    )
    found = (anchor.other(p) for p in paths if name.encode() in (anchor.project.read(p) or b""))
    return [document for document in found if document and document.occurrences(name)]


def visible_symbols(document: Document, name: str) -> list[Symbol]:
    """Those of that name in the file, or else in the files that it sees."""
    if not document.is_cpp:
        return symbols_in(document, name)

    def among(files: FileSet) -> list[Symbol]:
        others = filter(None, map(document.other, files.holding(name).paths))
        return [symbol for other in others for symbol in symbols_in(other, name)]

    return among(document.unit.files.visible) or among(document.unit.files.context)


def meant_at(document: Document, at: Span, symbols: list[Symbol]) -> list[Symbol]:
    """Those of `symbols` that the name at `at` can mean: a variable of that name hides them."""
    if own := [symbol for symbol in symbols if symbol.key == (document.path, at)]:
        return own
    if not symbols or not document.is_cpp:
        return symbols
    source = document.source
    if source.follows(at.start, ".", "->"):
        return [symbol for symbol in symbols if _is_method(symbol)]
    if source.follows(at.start, "::"):
        qualifier = source.word_before(source.skip_space_back(at.start) - 2)
        inside = [s for s in symbols if s.function and s.function.scope[-1:] == (qualifier,)]
        return inside or symbols
    found = document.unit.semantic.resolve(at)
    return [] if any(binding.reach for binding in found) else symbols


def _is_method(symbol: Symbol) -> bool:
    source = symbol.document.source
    classes = (r for r in source.outline.regions if r.kind in ("struct", "class", "union"))
    return source.follows(symbol.name_span.start, "::") or any(
        region.body.holds(symbol.span) for region in classes
    )


def _everywhere(documents: list[Document], name: str) -> list[Symbol]:
    return [symbol for document in documents for symbol in symbols_in(document, name)]


def _resolved(document: Document, name: str, everywhere: list[Symbol]) -> list[Symbol]:
    """What the file sees, and where that holds no definition, the nearest ones in the tree.

    A tree often holds many programs, whose kernels share names.
    """
    visible = visible_symbols(document, name)
    if any(symbol.is_definition for symbol in visible):
        return visible

    def nearness(symbol: Symbol) -> int:
        folders = [f"/{posixpath.dirname(path)}" for path in (document.path, symbol.document.path)]
        return len(posixpath.commonpath(folders))

    defined = [symbol for symbol in everywhere if symbol.is_definition]
    best = max(map(nearness, defined), default=0)
    return [*visible, *(symbol for symbol in defined if nearness(symbol) == best)]


def _definitions(document: Document, at: Span, resolved: list[Symbol]) -> list[Symbol]:
    meant = meant_at(document, at, resolved)
    if meant and not any(symbol.is_definition for symbol in meant):
        scopes = {symbol.function.scope for symbol in meant if symbol.function}
        defined = [s for s in resolved if s.is_definition and s.function]
        return [s for s in defined if s.function and s.function.scope in scopes] or defined or meant
    return [symbol for symbol in meant if symbol.is_definition]


def definitions(document: Document, at: Span) -> list[Symbol]:
    """The declarations, where the tree holds no definition."""
    name = document.source.text_of(at)
    seen = any(symbol.is_definition for symbol in visible_symbols(document, name))
    everywhere = [] if seen else _everywhere(_holding(document, name), name)
    return _definitions(document, at, _resolved(document, name, everywhere))


def references(document: Document, at: Span, with_declarations: bool) -> list[types.Location]:
    name = document.source.text_of(at)
    documents = _holding(document, name)
    everywhere = _everywhere(documents, name)
    wanted = {s.key for s in _definitions(document, at, _resolved(document, name, everywhere))}
    declarations = {symbol.key for symbol in everywhere}
    found = []
    for other in documents if wanted else ():
        resolved = _resolved(other, name, everywhere)
        for place in other.occurrences(name):
            if not with_declarations and (other.path, place) in declarations:
                continue
            if any(symbol.key in wanted for symbol in _definitions(other, place, resolved)):
                found.append(types.Location(other.uri, other.positions.range(place)))
    return found
