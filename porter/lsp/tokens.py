"""Semantic tokens. Types are the protocol's own, so themes colour them; modifiers say more."""

import re
from collections.abc import Iterator

from lsprotocol import types

from porter.lsp.document import Document
from porter.lsp.navigation import meant_at, visible_symbols
from porter.lsp.toolkit import known_at, last_words
from porter.model import Span

_TYPES = ["function", "keyword", "type", "enumMember", "variable", "decorator", "struct"]
_MODIFIERS = ["declaration", "defaultLibrary", "kernel", "device", "wavefront", "layout"]
LEGEND = types.SemanticTokensLegend(_TYPES, _MODIFIERS)

_QUALIFIERS = frozenset(
    "__global__ __device__ __host__ __shared__ __constant__ __managed__ __restrict__ __noinline__"
    " __forceinline__ __launch_bounds__ __grid_constant__ __align__".split()
)
_STYLES = {
    "kernel": "function kernel",
    "cute-kernel": "function kernel",
    "numba-kernel": "function kernel",
    "cute-struct": "struct",
    "cute-layout": "variable layout",
}
_DEVICE_STYLE = "function device"
_CONSTANT = re.compile(r"[A-Z_0-9]+|(?:cuda|hip)(?:Success|Error[A-Z]\w+|\w+To[A-Z]\w+)")

# A span, and its type followed by its modifiers.
_Token = tuple[Span, str]


def semantic_tokens(document: Document) -> list[int]:
    found = dict(_cpp_tokens(document) if document.is_cpp else _python_tokens(document))
    data: list[int] = []
    last, done = types.Position(0, 0), 0
    for span in sorted(found):
        range_ = document.positions.range(span)
        start, end = range_.start, range_.end
        if span.start < done or start.line != end.line:
            continue
        kind, *modifiers = found[span].split()
        data += [
            start.line - last.line,
            start.character - (last.character if start.line == last.line else 0),
            end.character - start.character,
            _TYPES.index(kind),
            sum(1 << _MODIFIERS.index(modifier) for modifier in modifiers),
        ]
        last, done = start, span.end
    return data


def _cpp_tokens(document: Document) -> Iterator[_Token]:
    source, tables = document.source, document.project.tables
    if document.unit.language == "cpp" and not document.functions:
        return
    for name in source.names & _QUALIFIERS:
        yield from ((at, "keyword") for at in source.occurrences(name))
    for name in source.names - _QUALIFIERS:
        if name in last_words(tables) or tables.unsupported(name):
            yield from _toolkit_tokens(document, name)
    others = (document.other(other.path) for other in document.unit.files.visible)
    declared = {name for other in others if other for name in other.functions_by_name}
    for name in declared & source.names:
        symbols = visible_symbols(document, name)
        for at in source.occurrences(name):
            if meant := meant_at(document, at, symbols):
                is_own_name = meant[0].key == (document.path, at)
                yield at, _STYLES.get(meant[0].kind, _DEVICE_STYLE) + " declaration" * is_own_name
    # A launch names a kernel, even one that no file in sight declares.
    for launch in source.launches.whole:
        kernel = document.sizes.kernel_name(launch.kernel)
        if launch.kernel and kernel and kernel.isidentifier() and kernel not in declared:
            places = source.occurrences_in(kernel, launch.kernel)
            yield from ((at, _STYLES["kernel"]) for at in places)


def _toolkit_tokens(document: Document, name: str) -> Iterator[_Token]:
    source = document.source
    for at in source.occurrences(name):
        if not (known := known_at(document, at)):
            continue
        is_call = source.precedes(at.end, "(")
        if known.intrinsic and known.intrinsic.crosses_lanes:
            kind = "variable" if name in ("warpSize", "warp_size") else "function"
            yield at, f"{kind} defaultLibrary wavefront"
        else:
            kind = "function" if is_call else "enumMember" if _CONSTANT.fullmatch(name) else "type"
            yield at, f"{kind} defaultLibrary"


def _python_tokens(document: Document) -> Iterator[_Token]:
    for item in document.python_items:
        style = _STYLES.get(item.kind, _DEVICE_STYLE)
        yield from ((at, style) for at in document.occurrences(item.name))
    for item in document.python_items:
        yield item.name_span, _STYLES.get(item.kind, _DEVICE_STYLE) + " declaration"
        if item.decorator:
            name = re.compile(r"@?[\w.]+").match(document.source.text, *item.decorator)
            if name:
                yield Span(*name.span()), "decorator"
