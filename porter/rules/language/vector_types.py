"""HIP's vector types are classes with constructors; CUDA's are plain structs."""

import re
from collections.abc import Iterable, Iterator

from porter.analysis.variables import indirections
from porter.analysis.vectors import (
    RANKS,
    aliased,
    vector_names,
)
from porter.model import Change, Edit, FindingKind, Outcome, Span, insertion
from porter.rules import rule
from porter.semantic.arithmetic import data_members, find_class, operand_kinds
from porter.syntax.masking import words
from porter.syntax.outline import Function
from porter.unit import Unit

VECTOR_INITIALISER = FindingKind(
    "vector-initialiser",
    "error",
    "A vector's braced list does not name every element, and porter could not complete it.",
    "HIP's vector types are classes: they take no designators, and copy a lone number to every"
    " element.",
    "Use `make_float4` and its kin.",
    "float4 v = {.data = 1};",
)


_DECLARATOR = r"\w++\s*+(?P<sizes>(?:\[[^\]\[;]*+\]\s*+)*+)=?\s*+"
_PLAIN_DECLARATORS = r"(?:\w++\s*+,\s*+){0,20}"
_FIRST_BRACES = re.compile(
    rf"\s*+(?:(?P<cast>\))\s*+|(?:const\s+)?{_PLAIN_DECLARATORS}{_DECLARATOR})?\{{"
)
_NEXT_BRACES = re.compile(rf"\s*+,\s*+{_PLAIN_DECLARATORS}{_DECLARATOR}\{{")
_NUMBERS = ("float", "double", "int", "unsigned", "short", "char", "long")
_ELEMENT = re.compile(r"\*?(\w+)\s*(?:\[[^\]]*\]\s*)*")
_NUMBER = re.compile(r"[-+]?\s*\.?\d[\w.']*(?:(?<=[eE])[-+]\w+)?")
_DESIGNATOR = re.compile(r"\.\s*(\w+)\s*=\s*")


@rule(languages=("cuda", "cpp"))
def vector_types(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if unit.language == "cpp" and not unit.files.compiled_by_nvcc:
        return
    for name, meaning in sorted(vector_names(unit).items()):
        for at in source.occurrences(name):
            outcomes = [*_declarators(unit, meaning, at)]
            if name == meaning:
                outcomes += _struct_tag(unit, name, at)
            if outcomes and unit.is_free(at.start) and not unit.ownership.is_own(meaning, at):
                yield from outcomes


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
        hides_more = any("," in unit.files.expand(text) for text in texts if text.isidentifier())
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
    if re.fullmatch(r"\w+\.[xyzw]", text) or None not in operand_kinds(unit.files, item):
        return True
    return _is_element_of(unit, item, _NUMBERS)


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


# A list with no list or statement inside it, after `=` or `return`.
_ASSIGNED = re.compile(r"=\s*+\{(?=[^;{}]++\}\s*[;,])")
_ZEROED = re.compile(r"\{(?<=[\w\]]\{)\s*0\s*\}")
_RETURNED = re.compile(r"return\s*+\{(?=[^;{}]++\}\s*;)")
_PLACE = re.compile(r"(?:[;{})]|\belse)\s*+\*?(\w++)\s*+(?:\[[^;=]*\]\s*)?$")
_OBJECT = re.compile(r"(\w++)\s++\w++\s*+((?:\[[^\];]*+\]\s*+)*+)$")
_MEMBERS = re.compile(r"\s*+(?:\w+\s*:\s*)?([\w\s]+?)\s+(\w+(?:\s*,\s*\w+)*)\s*")
_LAMBDA = re.compile(r"\]\s*(?:__\w+\s*)*[({]")
_SCALARS = frozenset("float double int unsigned uint short char long bool size_t".split())


@rule()
def vector_lists(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if all(visible.names.isdisjoint(RANKS) for visible in unit.files.visible):
        return
    for match in _RETURNED.finditer(source.code):
        function = source.function_at(match.start())
        if function and not _LAMBDA.search(source.code, function.parameters.end, match.start()):
            written = source.word_before(function.name_span.start)
            yield from _fill(unit, written, match.end() - 1)
    for match in _ASSIGNED.finditer(source.code):
        head, brace = source.code[max(0, match.start() - 120) : match.start()], match.end() - 1
        if (place := _PLACE.search(head)) and (function := source.function_at(brace)):
            yield from _fill(unit, _declared_type(unit, function, place[1], brace), brace)
        elif declared := _OBJECT.search(head):
            yield from _members(unit, declared[1], brace, is_array=bool(declared[2]))
    for match in _ZEROED.finditer(source.code):
        brace = match.start()
        if declared := _OBJECT.search(source.code, max(0, brace - 120), brace):
            yield from _members(unit, declared[1], brace, is_array=bool(declared[2]))


def _fill(unit: Unit, written: str, brace: int) -> Iterator[Outcome]:
    name = vector_names(unit).get(written)
    if name and not unit.ownership.declarations(name):
        yield from initialisers(unit, name, brace, 0)


def _declared_type(unit: Unit, function: Function, variable: str, end: int) -> str:
    pattern = rf"(\w++)(?:[\s*&]|\b__restrict__\b)++(?:\w++\s*+,\s*+)*{variable}\s*[\[=;,){{]"
    start = max(function.span.start, end - 20_000)
    found = re.compile(pattern).findall(unit.source.code, start, end)
    types = [word for word in found if word not in ("else", "return", "const")]
    return types[-1] if types else ""


def _members(unit: Unit, written: str, brace: int, is_array: bool) -> Iterator[Outcome]:
    """CUDA's vectors are aggregates, so a struct's list may leave their braces out."""
    source = unit.source
    ranks = [] if written in _SCALARS or written in RANKS else _member_ranks(unit, written)
    if not any(ranks):
        return
    inside = Span(brace + 1, source.code.index("}", brace))
    items = [item for item in source.brackets.split(inside) if item.start < item.end]
    reason = "HIP's vectors are classes, and need braces of their own."
    if source.code_of(inside).strip() == "0":
        if ranks[0]:
            yield Change(items[0], reason, [Edit(items[0], "")])
    elif not is_array and None not in ranks and len(items) == sum(r or 1 for r in ranks):
        first = 0
        for rank in ranks:
            if rank and rank > 1:
                start, end = items[first].start, items[first + rank - 1].end
                yield Change(items[first], reason, [insertion(start, "{"), insertion(end, "}")])
            first += rank or 1


def _member_ranks(unit: Unit, written: str) -> list[int | None]:
    """Each member's number of elements: 0 for a scalar, `None` for what is unclear."""
    found = find_class(unit.files, written)
    if not found or any(f.name == written for f in found[0].outline.functions):
        return []
    ranks: list[int | None] = []
    for statement in data_members(*found).split(";")[:-1]:
        plain = re.sub(r"\[[^\]]*\]", "", statement)
        member = _MEMBERS.fullmatch(plain)
        if not member or not {"static", "typedef", "using"}.isdisjoint(words(plain)):
            ranks.append(None)
            continue
        kind = next(iter(aliased(found[0], member[1].split()[-1])), member[1].split()[-1])
        is_vector = kind in RANKS and not unit.ownership.declarations(kind)
        rank = RANKS[kind] if is_vector else 0 if kind in _SCALARS else None
        ranks += [rank] * len(member[2].split(","))
        if plain != statement:
            ranks.append(None)
    return ranks
