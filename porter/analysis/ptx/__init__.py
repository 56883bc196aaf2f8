"""PTX: inline `asm` statements translated to C++, and listings from `nvcc -ptx`."""

from porter.model import Span
from porter.syntax.source import Source

ASM_WORDS = ("asm", "__asm__", "__asm")


def untranslatable(source: Source, span: Span) -> list[Span]:
    """The inline PTX statements in `span` that have no translation."""
    if "asm" not in source.code_of(span):
        return []
    from porter.analysis.ptx.plan import plan

    return [site.asm.span for site in plan(source) if site.problem and span.holds(site.asm.span)]
