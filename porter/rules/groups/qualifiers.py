"""Reading the `a::` in front of a name."""

from porter.model import Span
from porter.syntax.source import Source

_KEYWORDS = frozenset("return namespace using typename typedef const else case new".split())


def qualifier_of(source: Source, at: Span) -> str:
    """The namespace or class just before the name; empty for `name` and for `::name`."""
    if not source.follows(at.start, "::"):
        return ""
    colons = source.skip_space_back(at.start) - 2
    # In `void f(const ::cub::X&)` and `__device__ ::cub::X`, a space parts the word from `::`.
    word = source.word_before(colons)
    is_detached = source.code[colons - 1 : colons].isspace() and colons + 2 == at.start
    return "" if word in _KEYWORDS or is_detached else word
