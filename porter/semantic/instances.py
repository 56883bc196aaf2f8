"""The types that a template's parameter is given: written out, or deduced from a call."""

from porter.model import Span
from porter.semantic.bindings import Binding, binding_at
from porter.semantic.declarations import template_head
from porter.semantic.names import MOST_NAMESAKES
from porter.semantic.places import Place
from porter.semantic.signatures import parameters_of, signature_of
from porter.semantic.type_lookup import TypeLookup
from porter.semantic.types import Types, any_of
from porter.syntax.source import Source

_MOST_DEPTH = 3


def given_to(lookup: TypeLookup, parameter: Binding, depth: int = 0) -> Types:
    """Only the uses in sight count, so there may be others."""
    name, position = _template_of(parameter)
    users = lookup.files.mentioning(name)
    if len(users) > MOST_NAMESAKES:
        return ()
    written: dict[str, Place] = {}
    deducing: list[tuple[Source, Span]] = []
    for source in users:
        for at in source.occurrences(name):
            if len(arguments := source.template_arguments(at)) > position:
                written[source.code_of(arguments[position])] = Place(source, at.start)
            elif not binding_at(source, at):
                deducing.append((source, at))
    named = (lookup.named(text, place) for text, place in written.items())
    deduced = (_deduced(lookup, parameter, *use) for use in deducing[:MOST_NAMESAKES])
    found = any_of([*named, *deduced])
    outer = {each.parameter for each in found if each.parameter and not each.depth} - {parameter}
    if depth == _MOST_DEPTH or len(outer) > _MOST_DEPTH:
        return found
    ordered = sorted(outer, key=lambda each: (each.source.path, each.at))
    return any_of([found, *(given_to(lookup, each, depth + 1) for each in ordered)])


def _deduced(lookup: TypeLookup, parameter: Binding, source: Source, use: Span) -> Types:
    """From the first argument whose parameter is a `T`, or a pointer or a reference to one."""
    function = parameter.source.function_at(parameter.at.start)
    declared = parameters_of(parameter.source, function.parameters) if function else []
    for taken, argument in zip(declared, source.arguments_after(use), strict=False):
        if taken.type == parameter.declaration.name:
            found = lookup.of_expression(source.code_of(argument), Place(source, argument.start))
            return tuple(each.base for each in found if each.depth == taken.depth)
    return ()


def _template_of(parameter: Binding) -> tuple[str, int]:
    """The name of the function or class, and the parameter's position."""
    source, declaration = parameter.source, parameter.declaration
    if function := source.function_at(parameter.at.start):
        parameters = signature_of(source, function).template_parameters
        return function.name, parameters.index(declaration) if declaration in parameters else 0
    return _class_with(source, parameter)


def _class_with(source: Source, parameter: Binding) -> tuple[str, int]:
    for region in source.regions_at(parameter.reach.end - 1) if parameter.reach else ():
        head = template_head(source.statement_brackets, region.start)
        if head and head.holds(parameter.at):
            return region.name, parameters_of(source, head).index(parameter.declaration)
    return "", 0
