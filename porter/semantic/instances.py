"""The types that a template's parameter is given where its arguments are written out."""

from porter.semantic.bindings import Binding
from porter.semantic.declarations import template_head
from porter.semantic.names import MOST_NAMESAKES
from porter.semantic.places import Place
from porter.semantic.signatures import parameters_of, signature_of
from porter.semantic.type_lookup import TypeLookup
from porter.semantic.types import Types, any_of
from porter.syntax.source import Source


def given_to(lookup: TypeLookup, parameter: Binding) -> Types:
    """Arguments that are deduced are not seen, so there may be others."""
    name, position = _template_of(parameter)
    users = lookup.files.mentioning(name)
    if len(users) > MOST_NAMESAKES:
        return ()
    written = {
        source.code_of(arguments[position]): Place(source, at.start)
        for source in users
        for at in source.occurrences(name)
        if len(arguments := source.template_arguments(at)) > position
    }
    return any_of(lookup.named(text, place) for text, place in written.items())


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
