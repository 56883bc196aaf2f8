"""Hover text, in Markdown, for API names, headers, intrinsics, kernels and CuTe's items."""

from collections.abc import Iterator

from porter.inventory.records import describe_function
from porter.lsp.document import Document
from porter.lsp.navigation import Symbol, meant_at, visible_symbols
from porter.lsp.toolkit import Known, known_at
from porter.model import Span
from porter.reports import wording
from porter.reports.markup import code_span, prose
from porter.reports.spelling import kept_spelling
from porter.tables import Row, libraries
from porter.tables.row import STATUSES

_MOST_OVERLOADS = 4
_TITLES = {
    "kernel": "Kernel",
    "device": "Device function",
    "host-device": "Host and device function",
    "cute-kernel": "CuTe DSL kernel",
    "cute-jit": "CuTe DSL function",
    "cute-struct": "CuTe DSL struct",
    "cute-layout": "CuTe DSL layout",
    "numba-kernel": "Numba CUDA kernel",
    "numba-device": "Numba CUDA device function",
}


def hover(document: Document, offset: int) -> tuple[Span, str] | None:
    found = _cpp_hover(document, offset) if document.is_cpp else _python_hover(document, offset)
    return found and (found[0], "\n\n".join(found[1]))


def _cpp_hover(document: Document, offset: int) -> tuple[Span, Iterator[str]] | None:
    for include in document.source.includes:
        if include.written.start <= offset < include.written.end:
            row = document.project.tables.header(include.header)
            if not row or document.project.resolve(document.path, include):
                return None
            return include.written, _mapping(document, row)
    at = document.name_at(offset)
    if not at:
        return None
    if known := known_at(document, at):
        return at, _toolkit_name(document, document.source.code_of(at), known)
    symbols = meant_at(document, at, visible_symbols(document, document.source.code_of(at)))
    defined = [symbol for symbol in symbols if symbol.is_definition] or symbols
    paragraphs = (text for symbol in defined[:_MOST_OVERLOADS] for text in _function(symbol))
    return (at, paragraphs) if symbols else None


def _mapping(document: Document, row: Row) -> Iterator[str]:
    absent = "no equivalent" if row.status == "none" else "not needed"
    if document.settings.keep_cuda:
        yield prose(kept_spelling(row, document.unit))
    else:
        yield f"{code_span(row.cuda)} → {code_span(row.hip) or absent}"
    library = libraries().get(row.library)
    title = f" ({library.title})" if library else ""
    if any(not need.startswith("<") for need in row.needs):
        yield f"Status: **{row.status}**{title}. porter supplies it in a support header."
    else:
        yield f"Status: **{row.status}**{title}: {STATUSES[row.status]}."
    if row.advice:
        yield prose(row.advice)


def _toolkit_name(document: Document, name: str, known: Known) -> Iterator[str]:
    row, intrinsic = known.row, known.intrinsic
    # In a file that is HIP already, a name that both have is HIP's own.
    is_native = intrinsic and not known.is_hip and document.unit.language == "hip"
    if row and not is_native:
        yield from _mapping(document, row)
    else:
        yield code_span(name) + ("" if row else ": HIP has it under the same name.")
    if intrinsic:
        yield intrinsic.summary
    if intrinsic and intrinsic.crosses_lanes:
        target = document.settings.targets[0]
        ported = "" if is_native else " porter's version keeps CUDA's warps of 32 threads."
        yield f"{target.name} has {target.wavefront}-lane wavefronts.{ported}"


def _function(symbol: Symbol) -> Iterator[str]:
    if not symbol.function:
        return
    function = describe_function(symbol.document.sizes, symbol.function)
    yield f"**{_TITLES[symbol.kind]}** {code_span(wording.signature(function))}"
    facts = wording.function_facts(function) if symbol.is_definition else []
    facts.append(f"in {code_span(f'{symbol.document.path}:{function.line}')}")
    yield "\n".join(f"- {fact}" for fact in facts)


def _python_hover(document: Document, offset: int) -> tuple[Span, Iterator[str]] | None:
    at = document.name_at(offset)
    name = document.source.text_of(at) if at else None
    named = [item for item in document.python_items if item.name == name]
    # Of several layouts with one name, the last assignment before the cursor is meant.
    named = [item for item in named if item.name_span.start <= offset][-1:] or named[:1]
    around = [
        item
        for item in document.python_items
        if (span := item.span if item.kind == "cute-layout" else item.decorator)
        and span.start <= offset < span.end
    ]
    if not at or not (named or around):
        return None
    item = (named or around)[-1]
    title = f"**{_TITLES[item.kind]}** "
    if item.kind == "cute-layout":
        shape, stride = code_span(item.shape or ""), code_span(item.stride or "")
        facts = f"- shape {shape or wording.UNKNOWN}\n- stride {stride or 'not given'}"
        return at, iter([title + code_span(item.name), facts])
    return at, iter([title + code_span(f"{item.name}({', '.join(item.parameters)})")])
