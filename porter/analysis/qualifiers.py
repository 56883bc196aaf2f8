"""Reading what stands in front of a name: a qualifier, or the definition of an alias."""

import re

from porter.model import Span
from porter.syntax.source import Source

_KEYWORDS = frozenset("return namespace using typename typedef const else case new".split())
_OPENING = re.compile(r"\bnamespace\s*(?:::\s*)?$")
_ALIAS = re.compile(r"(?:\bnamespace\s+(\w+)\s*=\s*|#\s*define\s+(\w+)[ \t]+)(?:::\s*)?\Z")


def qualifier_of(source: Source, at: Span) -> str:
    """The namespace or class just before the name; empty for `name` and for `::name`."""
    if not source.follows(at.start, "::"):
        return ""
    colons = source.skip_space_back(at.start) - 2
    # In `void f(const ::cub::X&)` and `__device__ ::cub::X`, a space parts the word from `::`.
    word = source.word_before(colons)
    is_detached = source.code[colons - 1 : colons].isspace() and colons + 2 == at.start
    return "" if word in _KEYWORDS or is_detached else word


def alias_defined_by(source: Source, at: Span) -> str:
    """The `cg` of `namespace cg = NAME` or `#define cg NAME`; else empty."""
    before = source.code[max(0, at.start - 120) : at.start]
    alias = _ALIAS.search(before)
    return (alias[1] or alias[2]) if alias else ""


def names_namespace(source: Source, at: Span) -> bool:
    """Whether the name stands for a namespace as a whole: it is opened, used or given an alias."""
    before = source.code[max(0, at.start - 120) : at.start]
    return bool(_OPENING.search(before) or _ALIAS.search(before))
