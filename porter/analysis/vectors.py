"""The toolkit's vector types, and the project's names for them."""

import re

from porter.caches import per_source
from porter.syntax.source import Source
from porter.unit import Unit

_ELEMENTS = "char uchar short ushort int uint long ulong longlong ulonglong float double".split()

RANKS = {f"{element}{rank}": rank for element in _ELEMENTS for rank in (1, 2, 3, 4)}

COMPLEX = ("cuComplex", "cuFloatComplex", "cuDoubleComplex", "cufftComplex", "cufftDoubleComplex")

RANKS |= dict.fromkeys(COMPLEX, 2)

_ALIASES = {
    "typedef": re.compile(r"\s+(?P<type>\w+)\s+(?P<alias>\w+)\s*;"),
    "using": re.compile(r"\s+(?P<alias>\w+)\s*=\s*(?P<type>\w+)\s*;"),
    "define": re.compile(r"[ \t]+(?P<alias>\w+)[ \t]+(?P<type>\w+)[ \t\r]*\n"),
}


def vector_names(unit: Unit) -> dict[str, str]:
    """The file's words that name a vector type, the project's aliases too, each with that type."""
    meanings: dict[str, set[str]] = {}
    for source in unit.files.visible:
        for alias, meaning in _aliases(source):
            meanings.setdefault(alias, set()).add(meaning)
    names = {name: name for name in RANKS.keys() & unit.source.names}
    for alias in meanings.keys() & unit.source.names - RANKS.keys():
        # The same word may be a scalar in another branch or class.
        if len({RANKS[m] for m in meanings[alias]}) == 1 and not any(
            found not in RANKS for s in unit.files.visible for found in aliased(s, alias)
        ):
            names[alias] = min(meanings[alias])
    return names


@per_source
def _aliases(source: Source) -> list[tuple[str, str]]:
    if source.names.isdisjoint(RANKS):
        return []
    found = []
    for word, pattern in _ALIASES.items():
        matches = (pattern.match(source.code, at.end) for at in source.occurrences(word))
        found += [(m["alias"], m["type"]) for m in matches if m and m["type"] in RANKS]
    return found


def aliased(source: Source, name: str) -> list[str]:
    """The one-word types that the file makes `name` stand for."""
    return _meanings(source).get(name, []) if name in source.names else []


@per_source
def _meanings(source: Source) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for match in re.finditer(
        r"typedef\s+(\w+)\s+(\w+)\s*;|using\s+(\w+)\s*=\s*(\w+)\s*;"
        r"|define\s+(\w+)[ \t]+(\w+)\s*\n",
        source.code,
    ):
        name, meaning = match[2] or match[3] or match[5], match[1] or match[4] or match[6]
        found.setdefault(name, []).append(meaning)
    return found
