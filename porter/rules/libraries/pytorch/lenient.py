"""What nvcc takes in an extension, with the options that PyTorch gives it, and clang refuses."""

from collections.abc import Iterator

from porter.analysis.pytorch import is_built_by_pytorch
from porter.model import Change, Edit, Outcome, Span, replace
from porter.rules import rule
from porter.semantic.bindings import Binding
from porter.syntax.masking import words
from porter.syntax.operands import owner_of
from porter.unit import Unit


@rule("at")
def checked_elements(unit: Unit) -> Iterator[Outcome]:
    """Of the standard containers, only `std::array` and its like reach device code."""
    source, semantic = unit.source, unit.semantic
    members = [at for at in source.occurrences("at") if source.follows(at.start, ".")]
    if not members or not is_built_by_pytorch(unit) or not unit.files.around.including("array"):
        return
    if any(each.function for each in semantic.declarations("at")):
        return
    for at in members:
        call = source.call_at(at)
        is_on_device = semantic.space_at(at.start) in ("kernel", "device")
        if call and len(call.arguments) == 1 and is_on_device:
            whole = Span(source.skip_space_back(at.start) - 1, call.span.end)
            reason = "std::array's at() throws, which device code cannot."
            yield Change(at, reason, [Edit(whole, ["[", call.inside, "]"])])


@rule("constexpr")
def constants_through_references(unit: Unit) -> Iterator[Outcome]:
    """In `constexpr int n = shape.N`, clang before 20 must know what `shape` refers to."""
    source = unit.source
    for keyword in source.occurrences("constexpr") if is_built_by_pytorch(unit) else ():
        rest = Span(keyword.end, source.statement_at(keyword.start).end)
        if source.directive_at(rest.start) or "." not in source.code_of(rest):
            continue
        for name in sorted(set(words(source.code_of(rest)))):
            for start in source.starts_of(name, *rest):
                owner = owner_of(source, Span(start, start + len(name)))
                if owner and _is_reference(unit, owner) and _is_static(unit, name):
                    edit = Edit(Span(owner.start, start), ["std::decay_t<decltype(", owner, ")>::"])
                    reason = "For clang, a reference is no constant, though only its type counts."
                    yield Change(owner, reason, [edit], ["<type_traits>"])


def _is_reference(unit: Unit, name: Span) -> bool:
    if not unit.source.code_of(name).isidentifier() or not unit.source.precedes(name.end, "."):
        return False
    meant = [each.declaration for each in unit.semantic.resolve(name)]
    return bool(meant) and all(
        "&" in each.indirection and "constexpr" not in each.specifiers for each in meant
    )


def _is_static(unit: Unit, member: str) -> bool:
    declared = [each for each in unit.semantic.declarations(member) if each.is_member]
    return bool(declared) and all("static" in each.declaration.specifiers for each in declared)


@rule("template")
def static_after_declaration(unit: Unit) -> Iterator[Outcome]:
    """A function template that a header declares for other files, and whose body says `static`."""
    source = unit.source
    for at in source.occurrences("static") if is_built_by_pytorch(unit) else ():
        function = source.function_at(at.start)
        if not function or not function.body or at.start > function.name_span.start:
            continue
        definition = unit.semantic.declared_at(function.name_span)
        if not definition or definition.is_member or "template" not in _head(definition):
            continue
        others = unit.semantic.declarations(function.name)
        if any(_declares_for_all(unit, other, definition) for other in others):
            reason = "clang refuses `static` on a function that was first declared without it."
            yield replace(Span(at.start, source.skip_space(at.end)), "", reason)


def _declares_for_all(unit: Unit, other: Binding, definition: Binding) -> bool:
    first, second = other.function, definition.function
    if not first or not second or first.body or other.home != definition.home:
        return False
    is_later = other.source.path == definition.source.path and other.at > definition.at
    if is_later or "static" in _head(other) or "template" not in _head(other):
        return False
    semantic = unit.semantic
    return semantic.parameter_types(first, other.source) == semantic.parameter_types(second)


def _head(declaration: Binding) -> list[str]:
    """The words before a function's name."""
    start = declaration.function.span.start if declaration.function else declaration.at.start
    return words(declaration.source.code[start : declaration.at.start])
