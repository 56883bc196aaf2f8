"""Braced lists for vectors. CUDA's are plain structs; HIP's are classes with constructors."""

from collections.abc import Iterator

from porter.analysis.host_compilers import host_units, reaches_host_compiler
from porter.model import Change, Edit, FindingKind, Outcome, Span, insertion
from porter.rules import rule
from porter.semantic.lists import Filled
from porter.semantic.types import UNKNOWN, VECTORS, Type
from porter.syntax.masking import words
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

_AXES = ("x", "y", "z", "w")
_NEEDS_BRACES = "HIP's vectors are classes, and need braces of their own."


@rule(languages=("cuda", "cpp"))
def vector_lists(unit: Unit) -> Iterator[Outcome]:
    has_vectors = bool(unit.files.mentioning(*VECTORS))
    if not unit.sees_toolkit or not (has_vectors or "y" in unit.source.names):
        return
    for braces in unit.semantic.lists:
        yield from _of_a_parameter(unit, braces)
        if not has_vectors:
            continue
        for vector in unit.semantic.filled_by(braces, lambda each: each.rank):
            items = vector.items
            if not items or not unit.is_free(items[0].start):
                continue
            if "#" in unit.source.code[items[0].start : items[-1].end]:
                continue
            if len({each.rank for each in vector.types}) > 1:
                yield from _of_open_type(vector)
            elif vector.brace is None:
                yield _with_braces(unit, vector, braces)
            else:
                yield from _completed(unit, vector)


def _of_a_parameter(unit: Unit, braces: Span) -> Iterator[Outcome]:
    """`T v{1}` in a template that is given a vector. A zero may be copied to every element."""
    source, semantic = unit.source, unit.semantic
    if source.code.find(",", *braces) >= 0 and source.code.find("(", *braces) < 0:
        return
    declared = semantic.destination_of(braces.start)
    if not declared[0].parameter and not _is_used_as_vector(unit, braces, declared[0]):
        return
    items = source.brackets.split(Span(braces.start + 1, braces.end - 1))
    if len(items) != 1 or not source.code_of(items[0]).strip("0.fu"):
        return
    widest = max(semantic.with_instances(declared), key=lambda each: each.rank)
    if not all(each.is_arithmetic for each in semantic.types_of(items[0])):
        return
    if widest.rank > 1 and (parameter := declared[0].parameter) and not reaches_host_compiler(unit):
        opening = f"porter::leading<{parameter.declaration.name}>::of("
        edits = [insertion(items[0].start, opening), insertion(items[0].end, ")")]
        reason = f"Where the template is given a {widest.name}, HIP copies this to every element."
        yield Change(items[0], reason, edits, ["vectors:leading"])
    elif widest.rank > 1:
        yield _doubt(items[0], f"where the template is given a {widest.name}", widest.name)
    elif _is_used_as_vector(unit, braces, declared[0]):
        yield _doubt(items[0], "if this is one of the toolkit's vectors")


def _is_used_as_vector(unit: Unit, braces: Span, kind: Type) -> bool:
    """Whether the list is for a variable of a type from outside the tree, whose `y` is read."""
    source = unit.source
    if kind.record or kind.rank or kind.depth or kind.is_arithmetic or kind.name == "dim3":
        return False
    end = source.skip_space_back(
        source.skip_space_back(braces.start) - source.follows(braces.start, "=")
    )
    name = source.word_before(end)
    variable = unit.semantic.declared_at(Span(end - len(name), end)) if name else None
    uses = source.occurrences_in(name, variable.reach) if variable and variable.reach else []
    is_open = kind.parameter is None or unit.semantic.with_instances((kind,))[1:] == ()
    return is_open and any(source.precedes(at.end, ".y", ".z", ".w") for at in uses)


def _of_open_type(vector: Filled) -> Iterator[Outcome]:
    """An alias that `#if` branches make a `float` or a `float4`, say."""
    widest = max(vector.types, key=lambda each: each.rank)
    if len(vector.items) < widest.rank:
        yield _doubt(vector.items[0], f"if this is a number and its list is for a {widest.name}")


def _with_braces(unit: Unit, vector: Filled, outermost: Span) -> Outcome:
    """CUDA's vectors are aggregates, so an outer list may leave their braces out."""
    items, kind = vector.items, vector.types[0]
    is_all_zero = unit.source.code_of(outermost)[1:-1].strip() == "0"
    if is_all_zero and (vector.omitted_braces or not vector.is_in_array):
        emptied = Change(items[0], _NEEDS_BRACES, [Edit(items[0], "")])
        return emptied.for_both(not host_units(unit, "c"))  # C has `{}` only from C23
    opening = "{"
    if vector.omitted_braces:  # bare braces would be taken for those of what holds the vector
        if len(vector.types) > 1:
            return VECTOR_INITIALISER.at(items[0], "HIP's vectors need braces; write all of them")
        row = unit.tables.name(kind.name)
        opening = (row.hip if row else kind.name) + opening
    closing = ", 0" * (kind.rank - len(items)) + "}"
    edits = [insertion(items[0].start, opening), insertion(items[-1].end, closing)]
    return Change(items[0], _NEEDS_BRACES, edits).for_both(opening in ("{", kind.name + "{"))


def _completed(unit: Unit, vector: Filled) -> Iterator[Outcome]:
    source, semantic, items, kind = unit.source, unit.semantic, vector.items, vector.types[0]
    reason = f"HIP's {kind.name} needs every element; one alone would be copied to all."
    if _designator(source.code_of(items[0])):
        yield _designated(unit, items, kind.rank, reason)
        return
    hides_more = any("," in semantic.expand(i) for i in items if source.code_of(i).isidentifier())
    if len(items) >= kind.rank or hides_more or source.code_of(items[-1]).endswith("..."):
        return
    # One item may also be a vector to copy.
    types, text = semantic.types_of(items[0]), source.code_of(items[0])
    is_element = text.rpartition(".")[0].isidentifier() and text[-2:-1] == "." and text[-1] in _AXES
    is_element = is_element and types == (UNKNOWN,)
    if len(items) > 1 or is_element or all(each.is_arithmetic for each in types):
        zeros = insertion(items[-1].end, ", 0" * (kind.rank - len(items)))
        yield Change(items[0], reason, [zeros]).for_both()
    elif not all(each.rank for each in types) and not _names_a_vector(text):
        yield _doubt(items[0], "if this is a number", kind.name)


def _names_a_vector(code: str) -> bool:
    return any(word.removeprefix("make_") in VECTORS for word in words(code))


def _doubt(item: Span, condition: str, name: str = "vector") -> Outcome:
    message = (
        f"{condition}, HIP copies it to every element of the {name} or refuses it;"
        " write the other elements' zeros out"
    )
    return VECTOR_INITIALISER.at(item, message, "warning")


def _designator(item: str) -> str:
    """The `y` of `.y = 2`."""
    name = item[1:].partition("=")[0].strip()
    return name if item[0] == "." and not name[:1].isdigit() else ""


def _designated(unit: Unit, items: list[Span], rank: int, reason: str) -> Outcome:
    source, values = unit.source, dict[str, Span]()
    for item in items:
        axis = _designator(source.code_of(item))
        if axis not in _AXES:
            return VECTOR_INITIALISER.at(item, "HIP's vectors take no designators; use make_*")
        values[axis] = Span(source.skip_space(source.code.find("=", *item) + 1), item.end)
    parts: list[str | Span] = [p for axis in _AXES[:rank] for p in (", ", values.get(axis, "0"))]
    edit = Edit(Span(items[0].start, items[-1].end), parts[1:])
    return Change(items[0], reason, [edit]).for_both()
