"""Asynchronous copies from a local variable, which CUDA has read by the time the call returns."""

from collections.abc import Iterator

from porter.model import Outcome, Span
from porter.rules import Stage, rule
from porter.rules.codes import API_DIFFERS
from porter.syntax.masking import word_spans, words
from porter.unit import Unit

# In each, the source is the second argument.
_COPIES = ("cudaMemcpyAsync", "cudaMemcpyToSymbolAsync", "cuMemcpyHtoDAsync")


@rule(*_COPIES, stage=Stage.SURVEY)
def pageable_copies(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for call in unit.calls(_COPIES):
        for name in word_spans(source.code, call.arguments[1]) if call.arguments[1:] else ():
            reach = _life_of_local(unit, name)
            if reach and not any(map(_may_wait, words(source.code[call.span.end : reach.end]))):
                message = (
                    f"ROCm can read `{source.code_of(name)}` after this call has returned, and the"
                    " variable may be gone by then; synchronise first, or copy from pinned memory"
                )
                yield API_DIFFERS.at(call.name, message)
                break


def _life_of_local(unit: Unit, name: Span) -> Span | None:
    """Its scope, if the name gives the address of memory that ends with that."""
    source, meant = unit.source, unit.semantic.resolve(name)
    if len(meant) != 1 or meant[0].kind != "variable" or source.is_member(name):
        return None
    declared, types = meant[0].declaration, unit.semantic.types_of(name)
    if "static" in declared.specifiers or declared.indirection == "&":
        return None
    is_whole = source.follows(name.start, "&") and not source.precedes(name.end, "[", "->", ".")
    holds_elements = not meant[0].is_parameter and all(each.is_sequence for each in types)
    return meant[0].reach if is_whole or holds_elements else None


def _may_wait(name: str) -> bool:
    is_blocking = name in ("cudaMemcpy", "cudaMemcpyFromSymbol", "cudaFree", "cuMemcpyDtoH")
    return is_blocking or "sync" in name.lower().replace("async", "")
