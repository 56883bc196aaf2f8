"""The requests that a worker answers, each by one function of a `Document` and the parameters."""

from collections.abc import Callable
from typing import Any

from lsprotocol import types

from porter.lsp import navigation
from porter.lsp.document import Document
from porter.lsp.hints import inlay_hints
from porter.lsp.hover import hover
from porter.lsp.tokens import semantic_tokens
from porter.lsp.workspace import Workspace


def about_document(uri: str, answer: Callable[[Document], object], files: Workspace) -> object:
    document = files.document(uri)
    return answer(document) if document else None


def _hover(params: types.HoverParams, document: Document) -> types.Hover | None:
    found = hover(document, document.positions.offset(params.position))
    if not found:
        return None
    text = types.MarkupContent(types.MarkupKind.Markdown, found[1])
    return types.Hover(text, document.positions.range(found[0]))


def _inlay_hints(params: types.InlayHintParams, document: Document) -> list[types.InlayHint]:
    return inlay_hints(document, document.positions.span(params.range))


def _tokens(params: types.SemanticTokensParams, document: Document) -> types.SemanticTokens:
    return types.SemanticTokens(semantic_tokens(document))


def _symbols(params: types.DocumentSymbolParams, document: Document) -> list[types.DocumentSymbol]:
    return navigation.document_symbols(document)


def _definition(params: types.DefinitionParams, document: Document) -> list[types.Location]:
    at = document.name_at(document.positions.offset(params.position))
    return [symbol.location for symbol in navigation.definitions(document, at)] if at else []


def _references(params: types.ReferenceParams, document: Document) -> list[types.Location]:
    at = document.name_at(document.positions.offset(params.position))
    return navigation.references(document, at, params.context.include_declaration) if at else []


ANSWERS: dict[str, Callable[[Any, Document], object]] = {
    types.TEXT_DOCUMENT_HOVER: _hover,
    types.TEXT_DOCUMENT_INLAY_HINT: _inlay_hints,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: _tokens,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: _symbols,
    types.TEXT_DOCUMENT_DEFINITION: _definition,
    types.TEXT_DOCUMENT_REFERENCES: _references,
}


def workspace_symbols(query: str, files: Workspace) -> list[types.SymbolInformation]:
    anchors = files.one_document_a_folder()
    return [found for one in anchors for found in navigation.workspace_symbols(one, query)]
