"""Braced lists that reach a vector without naming its type: assigned, returned, or in a struct."""

import re
from collections.abc import Iterator

from porter.index.types import data_members, find_class
from porter.model import Change, Edit, Outcome, Span, insertion
from porter.rules import rule
from porter.rules.language.vector_types import RANKS, aliased, initialisers, vector_names
from porter.syntax.masking import words
from porter.syntax.outline import Function
from porter.unit import Unit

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
    if all(visible.names.isdisjoint(RANKS) for visible in unit.scope.visible):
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
    found = find_class(unit.scope, written)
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
