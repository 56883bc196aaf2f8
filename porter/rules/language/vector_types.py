"""HIP's vector types are classes with constructors; CUDA's are plain structs."""

import re
from collections.abc import Iterable, Iterator

from porter.index.types import operand_kinds
from porter.model import Change, Code, Edit, Outcome, Span, insertion
from porter.rules import rule
from porter.rules.api.variables import indirections
from porter.syntax.masking import words
from porter.syntax.source import Source, per_source
from porter.unit import Unit

VECTOR_INITIALISER = Code(
    "vector-initialiser",
    "error",
    "A vector's braced list does not name every element, and porter could not complete it.",
    "HIP's vector types are classes: they take no designators, and copy a lone number to every"
    " element.",
    "Use `make_float4` and its kin.",
    "float4 v = {.data = 1};",
)

_ELEMENTS = "char uchar short ushort int uint long ulong longlong ulonglong float double".split()
RANKS = {f"{element}{rank}": rank for element in _ELEMENTS for rank in (1, 2, 3, 4)}
COMPLEX = ("cuComplex", "cuFloatComplex", "cuDoubleComplex", "cufftComplex", "cufftDoubleComplex")
RANKS |= dict.fromkeys(COMPLEX, 2)

_DECLARATOR = r"\w++\s*+(?P<sizes>(?:\[[^\]\[;]*+\]\s*+)*+)=?\s*+"
_PLAIN_DECLARATORS = r"(?:\w++\s*+,\s*+){0,20}"
_FIRST_BRACES = re.compile(
    rf"\s*+(?:(?P<cast>\))\s*+|(?:const\s+)?{_PLAIN_DECLARATORS}{_DECLARATOR})?\{{"
)
_NEXT_BRACES = re.compile(rf"\s*+,\s*+{_PLAIN_DECLARATORS}{_DECLARATOR}\{{")
_ALIASES = {
    "typedef": re.compile(r"\s+(?P<type>\w+)\s+(?P<alias>\w+)\s*;"),
    "using": re.compile(r"\s+(?P<alias>\w+)\s*=\s*(?P<type>\w+)\s*;"),
    "define": re.compile(r"[ \t]+(?P<alias>\w+)[ \t]+(?P<type>\w+)[ \t\r]*\n"),
}
_SCALARS = ("float", "double", "int", "unsigned", "short", "char", "long")
_ELEMENT = re.compile(r"\*?(\w+)\s*(?:\[[^\]]*\]\s*)*")
_NUMBER = re.compile(r"[-+]?\s*\.?\d[\w.']*(?:(?<=[eE])[-+]\w+)?")
_DESIGNATOR = re.compile(r"\.\s*(\w+)\s*=\s*")


@rule(languages=("cuda", "cpp"))
def vector_types(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if unit.language == "cpp" and not unit.scope.compiled_by_nvcc:
        return
    for name, meaning in sorted(vector_names(unit).items()):
        for at in source.occurrences(name):
            outcomes = [*_declarators(unit, meaning, at)]
            if name == meaning:
                outcomes += _struct_tag(unit, name, at)
            if outcomes and unit.is_free(at.start) and not unit.ownership.is_own(meaning, at):
                yield from outcomes


def vector_names(unit: Unit) -> dict[str, str]:
    """The file's words that name a vector type, the project's aliases too, each with that type."""
    meanings: dict[str, set[str]] = {}
    for source in unit.scope.visible:
        for alias, meaning in _aliases(source):
            meanings.setdefault(alias, set()).add(meaning)
    names = {name: name for name in RANKS.keys() & unit.source.names}
    for alias in meanings.keys() & unit.source.names - RANKS.keys():
        # The same word may be a scalar in another branch or class.
        if len({RANKS[m] for m in meanings[alias]}) == 1 and not any(
            found not in RANKS for s in unit.scope.visible for found in aliased(s, alias)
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


def _struct_tag(unit: Unit, name: str, at: Span) -> Iterator[Outcome]:
    source = unit.source
    if not source.code.endswith("struct ", 0, at.start) or source.precedes(at.end, "{"):
        return
    if source.code.startswith(";", at.end):
        declaration = Span(at.start - len("struct "), at.end + 1)
        if not source.word_before(declaration.start):
            reason = f"{name} is an alias in HIP, and cannot be declared ahead."
            yield Change(at, reason, [Edit(declaration, "")], ["<hip/hip_vector_types.h>"])
    else:
        keyword = Span(at.start - len("struct "), at.start)
        yield Change(at, f"{name} is an alias in HIP, not a struct.", [Edit(keyword, "")])


def _declarators(unit: Unit, name: str, at: Span) -> Iterator[Outcome]:
    source = unit.source
    braces = _FIRST_BRACES.match(source.code, at.end)
    if not braces or source.follows(at.start, "->", "public", " :"):
        return
    if braces["cast"]:  # `(float4){0}`, but not the body in `void f(float4) {`
        opening = source.skip_space_back(at.start) - 1
        if source.code[opening] != "(" or source.word_before(opening) not in ("", "return"):
            return
    while braces:
        yield from initialisers(unit, name, braces.end() - 1, (braces["sizes"] or "").count("["))
        close = source.brackets.closing(braces.end() - 1)
        braces = (
            _NEXT_BRACES.match(source.code, close + 1)
            if close and braces["sizes"] is not None
            else None
        )


def initialisers(unit: Unit, name: str, brace: int, dimensions: int) -> Iterator[Outcome]:
    source = unit.source
    close = source.brackets.closing(brace)
    if not close or re.search(r"[;#]", source.code[brace:close]):
        return
    items = [
        item for item in source.brackets.split(Span(brace + 1, close)) if item.start < item.end
    ]
    texts = [source.code_of(item) for item in items]
    rank = RANKS[name]
    reason = f"HIP's {name} needs every element; one alone would be copied to all."
    if dimensions and all(text[0] == "{" for text in texts):
        for item in items:
            yield from initialisers(unit, name, item.start, dimensions - 1)
    elif dimensions and all(map(_NUMBER.fullmatch, texts)):
        for first in range(0, len(items), rank):
            group = items[first : first + rank]
            closing = ", 0" * (rank - len(group)) + "}"
            edits = [insertion(group[0].start, "{"), insertion(group[-1].end, closing)]
            yield Change(group[0], f"HIP's {name} needs braces of its own.", edits)
    elif not dimensions and texts and texts[0].startswith("."):
        yield _designated(unit, items, rank, reason)
    elif not dimensions and 0 < len(items) < rank:
        hides_more = any("," in unit.scope.expand(text) for text in texts if text.isidentifier())
        if hides_more:
            return
        if len(items) > 1 or _is_scalar(unit, items[0]):
            yield Change(items[0], reason, [insertion(items[-1].end, ", 0" * (rank - len(items)))])
        elif not _is_vector(unit, items[0]):
            message = (
                f"if this is a number, HIP copies it to every element of the {name} or refuses it;"
                " write the other elements' zeros out"
            )
            yield VECTOR_INITIALISER.at(items[0], message, "warning")


def _is_scalar(unit: Unit, item: Span) -> bool:
    """One item may also be a vector to copy."""
    text = unit.source.code_of(item)
    if re.fullmatch(r"\w+\.[xyzw]", text) or None not in operand_kinds(unit.scope, item):
        return True
    return _is_element_of(unit, item, _SCALARS)


def _is_vector(unit: Unit, item: Span) -> bool:
    names = vector_names(unit)
    is_made = any(word.removeprefix("make_") in names for word in words(unit.source.code_of(item)))
    return is_made or _is_element_of(unit, item, names)


def _is_element_of(unit: Unit, item: Span, types: Iterable[str]) -> bool:
    match = _ELEMENT.fullmatch(unit.source.code, *item)
    return match is not None and any(
        indirections(unit, Span(*match.span(1)), kind) is not None for kind in types
    )


def _designated(unit: Unit, items: list[Span], rank: int, reason: str) -> Outcome:
    values: dict[str, Span] = {}
    for item in items:
        match = _DESIGNATOR.match(unit.source.code, *item)
        if not match or match[1] not in tuple("xyzw"):
            return VECTOR_INITIALISER.at(item, "HIP's vectors take no designators; use make_*")
        values[match[1]] = Span(match.end(), item.end)
    parts: list[str | Span] = [
        part for axis in "xyzw"[:rank] for part in (", ", values.get(axis, "0"))
    ]
    return Change(items[0], reason, [Edit(Span(items[0].start, items[-1].end), parts[1:])])


@rule("threadIdx", "blockIdx")
def whole_indices(unit: Unit) -> Iterator[Outcome]:
    """`uint3 i = threadIdx` does not compile in HIP, where `threadIdx` converts only to `dim3`."""
    source = unit.source
    if not any("uint3" in visible.names for visible in unit.scope.visible):
        return
    for name in ("threadIdx", "blockIdx", "blockDim", "gridDim"):
        for at in source.occurrences(name):
            is_whole = source.precedes(at.end, ",", ")", ";") and source.follows(
                at.start, "=", "(", ",", "return"
            )
            is_ported = source.code.endswith("as_index(", 0, at.start)
            on_device = is_whole and unit.space_at(at.start) in ("kernel", "device")
            if (
                on_device
                and not is_ported
                and at in unit.uses(name)
                and not _is_macro_argument(unit, at)
            ):
                edits = [insertion(at.start, "porter::as_index("), insertion(at.end, ")")]
                yield Change(
                    at, f"HIP's {name} does not convert to uint3.", edits, ["vectors:as_index"]
                )


def _is_macro_argument(unit: Unit, at: Span) -> bool:
    opening = unit.source.code.rfind("(", 0, at.start)
    return bool(unit.scope.macros(unit.source.word_before(opening)))


@rule("uint3")
def uint3_launch_sizes(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for launch in source.launches.whole:
        function = source.function_at(launch.opener.start)
        before = source.code[function.span.start : launch.opener.start] if function else ""
        for size in launch.configuration[:2]:
            name = source.code_of(size)
            if name.isidentifier() and re.search(rf"\buint3[\s&]+(?:\w+\s*,\s*)*{name}\b", before):
                edits = [
                    insertion(size.start, "dim3("),
                    insertion(size.end, f".x, {name}.y, {name}.z)"),
                ]
                yield Change(size, "HIP's uint3 does not convert to dim3.", edits)
