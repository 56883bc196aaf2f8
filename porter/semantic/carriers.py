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


class _Alias(NamedTuple):
    """`bits` are the files in which it is followed."""

    name: str
    bits: int


def carriers_of(files: VisibleFiles, types: Iterable[str]) -> Carriers:
    """It follows aliases, macros and `auto`."""
    source = files.source
    aliases = [_Alias(name, files.around.bits) for name in types]
    seen, values = set(aliases), set[str]()
    for word, bits in aliases:
        holders = FileSet(files.project, bits).holding(word)
        values |= holders.listed(source.names, _nonlocals_with, word)
        values |= {b.declaration.name for b in _declared_with(source, word) if not _is_alias(b)}
        for binding in holders.gather(_aliases_with, word):
            # An alias in a class, such as `type`, has namesakes everywhere: it stays in its file.
            is_inner = binding.is_member or binding.reach
            inside = files.itself.bits | files.project.bit(binding.source.path)
            alias = _Alias(binding.declaration.name, inside if is_inner else files.around.bits)
            if alias not in seen:
                seen.add(alias)
                aliases.append(alias)
    pending = list(values)
    for word in pending:
        fresh = {
            binding.declaration.name for binding in _deduced_from(source).get(word, ())
        } - values
        values |= fresh
        pending += fresh
    return Carriers({alias.name for alias in aliases}, values)


def _is_alias(binding: Binding) -> bool:
    return binding.kind in ("type", "macro")


@per_source
def _aliases_with(source: Source, word: str) -> list[Binding]:
    return list(filter(_is_alias, _declared_with(source, word)))


@per_source
def _nonlocals_with(source: Source, word: str) -> set[str]:
    found = _declared_with(source, word)
    return {each.declaration.name for each in found if not each.reach and not _is_alias(each)}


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
