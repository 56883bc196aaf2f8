"""PTX: inline `asm` statements translated to C++, and listings from `nvcc -ptx`."""

from bisect import bisect_left

from porter.caches import per_source
from porter.model import Span
from porter.syntax.source import Source

ASM_WORDS = ("asm", "__asm__", "__asm")


def untranslatable(source: Source, span: Span) -> list[Span]:
    """The inline PTX statements in `span` that have no translation."""
    if "asm" not in source.code_of(span):
        return []
    found = _untranslatable(source)
    return found[bisect_left(found, (span.start,)) : bisect_left(found, (span.end,))]


@per_source
def _untranslatable(source: Source) -> list[Span]:
    from porter.analysis.ptx.builders import is_built
    from porter.analysis.ptx.plan import plan

    failed = (site.asm for site in plan(source) if site.problem)
    return sorted(asm.span for asm in failed if not is_built(source, asm))
