"""The names through which an expression can come to have a given type."""

from collections.abc import Iterable
from typing import NamedTuple

from porter.caches import per_source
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


def carriers_of(files: VisibleFiles, types: Iterable[str]) -> Carriers:
    """It follows aliases, macros and `auto`."""
    pending = [(name, True) for name in types]
    seen = set(pending)
    for word, is_type in pending:
        holders = files.around if is_type else files.itself
        for binding in holders.gather(_declared_with, word):
            declaration = binding.declaration
            if binding.reach and binding.source.path != files.source.path:
                continue
            if is_type or "auto" in declaration.type or "decltype" in declaration.type:
                found = (declaration.name, binding.kind in ("type", "macro"))
                if found not in seen:
                    seen.add(found)
                    pending.append(found)
    return Carriers(
        {n for n, is_type in seen if is_type}, {n for n, is_type in seen if not is_type}
    )


@per_source
def _declared_with(source: Source, word: str) -> list[Binding]:
    """The declarations whose type holds the word, or whose initialiser does and gives the type."""
    found: list[Binding] = []
    for statement in dict.fromkeys(
        source.statement_at(at.start) for at in source.occurrences(word)
    ):
        if macro := source.macro_at(statement.start):
            found += macros_in(source, macro.name) if macro.parameters is None else []
        for binding in bindings_among(source, statement):
            written = binding.declaration.type
            if "auto" in written:
                written = binding.declaration.initialiser
            if word in words(written):
                found.append(binding)
    return found
