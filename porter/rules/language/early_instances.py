"""Templates that call a function which is declared further down.

nvcc makes each instance at the end of the unit. clang makes an explicit one at once.
"""

from collections.abc import Iterator

from porter.model import Change, Outcome, Span, insertion
from porter.rules import Stage, rule
from porter.syntax.masking import words
from porter.syntax.outline import Function
from porter.unit import Unit

_REASON = "clang instantiates at once, so this must follow the functions that it calls."


# After the other rules, since a copy of the text could not carry their edits.
@rule("template", stage=Stage.LEFTOVERS)
def early_instances(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for instance in source.outline.functions:
        if instance.body or not _is_instantiation(unit, instance):
            continue
        if any(source.branches_at(instance.span.start)) or not _misses_a_callee(unit, instance):
            continue
        regions = source.regions_at(instance.span.start)
        end = regions[-1].body.end - 1 if regions else len(source.text)
        if all(unit.is_free(at) for at in range(*instance.span)):
            text = "\n" * (source.text[end - 1] != "\n") + source.text_of(instance.span) + "\n"
            edits = [insertion(instance.span.start, "extern "), insertion(end, text)]
            yield Change(instance.name_span, _REASON, edits)


@rule("template", stage=Stage.LEFTOVERS)
def later_kernels(unit: Unit) -> Iterator[Outcome]:
    """A template may launch a kernel that nothing has declared yet."""
    source, declared = unit.source, set[str]()
    for launch in source.launches.whole:
        name = "".join(words(source.code_of(launch.kernel))[:1]) if launch.kernel else ""
        caller, found = (
            source.function_at(launch.opener.start),
            source.functions_by_name.get(name, []),
        )
        if not caller or not found or name in declared or found[0].span.start < caller.span.end:
            continue
        declared.add(name)
        kernel = found[0]
        head = Span(kernel.span.start, kernel.parameters.end + 1)
        is_plain = "=" not in source.code_of(head) and all(map(unit.is_free, range(*head)))
        if is_plain and kernel.scope == caller.scope and _is_first(unit, kernel):
            edit = insertion(caller.span.start, f"{source.text_of(head)};\n")
            yield Change(launch.opener, "clang needs a kernel declared before its launch.", [edit])


def _is_instantiation(unit: Unit, function: Function) -> bool:
    source, start = unit.source, function.span.start
    is_template = source.code.startswith("template", start)
    return is_template and not source.precedes(start + len("template"), "<")


def _misses_a_callee(unit: Unit, instance: Function) -> bool:
    source = unit.source
    bodies = (each.body for each in source.functions_by_name[instance.name] if each.body)
    called = {word for body in bodies for word in words(source.code_of(body))}
    return any(
        later.span.start > instance.span.end and later.body and _is_first(unit, later)
        for name in called & source.functions_by_name.keys()
        for later in source.functions_by_name[name]
    )


def _is_first(unit: Unit, function: Function) -> bool:
    """Whether nothing declares the function before its definition."""
    semantic = unit.semantic
    if semantic.signature(function).owners or semantic.signature(function).is_instance:
        return False
    parameters = semantic.parameter_types(function)
    return not any(
        (other := each.function)
        and not other.body
        and not semantic.signature(other, each.source).is_instance
        and semantic.parameter_types(other, each.source) == parameters
        for each in semantic.declarations(function.name)
    )
