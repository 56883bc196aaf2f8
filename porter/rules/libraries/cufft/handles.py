"""A cuFFT plan is an `int`, and code marks "no plan" with -1. A hipFFT plan is a pointer."""

import re
from collections.abc import Iterator

from porter.model import Change, Outcome, Span, insertion
from porter.rules import rule
from porter.unit import Unit

_TYPE = "cufftHandle"
_MINUS_ONE = re.compile(r"(?:[=!]=|(?<![-+*/%&|^<>])=|[({])\s*(-\s*1)\b(?=\s*[;,)}?&|])")


@rule()
def fft_handles(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if not unit.files.mentioning(_TYPE):
        return
    for match in _MINUS_ONE.finditer(source.code):
        if all(each.is_one_of([_TYPE]) for each in unit.semantic.types_before(match.start())):
            edits = [insertion(match.start(1), "(hipfftHandle)")]
            yield Change(Span(*match.span(1)), "A hipFFT plan is a pointer.", edits)
