"""The names through which an expression can come to have a given type."""

from collections.abc import Iterable
from typing import NamedTuple

from porter.caches import per_source
from porter.project.file_sets import FileSet
from porter.project.visible import VisibleFiles
from porter.semantic.bindings import Binding, bindings_among, macros_in
from porter.syntax.masking import words
from porter.syntax.source import Source


class Carriers(NamedTuple):
    """Supersets, so that only these names need their types worked out.

    `types` holds the types and their aliases; `values` the variables, members and functions.
    """

    types: set[str]
    values: set[str]


class _Carrier(NamedTuple):
    """An alias in a class, such as `type`, has many namesakes. `inside` confines it to a file."""

    name: str
    is_type: bool
    inside: int = 0


def carriers_of(files: VisibleFiles, types: Iterable[str]) -> Carriers:
    """It follows aliases, macros and `auto`."""
    pending = [_Carrier(name, True) for name in types]
    seen = set(pending)
    for word, is_type, inside in pending:
        if is_type:
            holders = files.itself | FileSet(files.project, inside) if inside else files.around
            found = holders.gather(_declared_with, word)
        else:
            found = _deduced_from(files.source).get(word, [])
        for binding in found:
            path, is_alias = binding.source.path, binding.kind in ("type", "macro")
            is_inner = is_alias and (binding.is_member or binding.reach)
            inner = files.project.bit(path) if is_inner else 0
            carrier = _Carrier(binding.declaration.name, is_alias, inner)
            if carrier not in seen and (not binding.reach or path == files.source.path):
                seen.add(carrier)
                pending.append(carrier)
    aliases, values = ({c.name for c in seen if c.is_type == wanted} for wanted in (True, False))
    return Carriers(aliases, values)


@per_source
def _declared_with(source: Source, word: str) -> list[Binding]:
    """The macros that hold the word, and the declarations whose type or cast does."""
    found: list[Binding] = []
    for statement in dict.fromkeys(
        source.statement_at(at.start) for at in source.occurrences(word)
    ):
        if (macro := source.macro_at(statement.start)) and macro.parameters is None:
            found += macros_in(source, macro.name)
        found += [b for b in bindings_among(source, statement) if word in _type_words(b)]
    return found


@per_source
def _deduced_from(source: Source) -> dict[str, list[Binding]]:
    """For each word, what `auto` or `decltype` declares from an expression that holds it."""
    found: dict[str, list[Binding]] = {}
    keywords = (*source.occurrences("auto"), *source.occurrences("decltype"))
    for statement in dict.fromkeys(source.statement_at(at.start) for at in keywords):
        for binding in bindings_among(source, statement):
            for word in _type_words(binding):
                found.setdefault(word, []).append(binding)
    return found


def _type_words(binding: Binding) -> set[str]:
    declaration = binding.declaration
    return set(words(declaration.initialiser if declaration.type == "auto" else declaration.type))
