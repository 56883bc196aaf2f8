"""The namespace `cuda`, which libcu++ shares with many projects.

The names themselves are table rows.
"""

import re
from collections.abc import Iterator

from porter.caches import per_source
from porter.model import Claim, Outcome, Span, replace
from porter.rules import Stage, rule
from porter.rules.codes import NO_EQUIVALENT
from porter.semantic.bindings import Binding
from porter.syntax.directives import Macro
from porter.syntax.source import Source
from porter.tables import Tables
from porter.unit import Unit

_MEMBER = re.compile(r"\s*::\s*(\w+)")


@rule("cuda", stage=Stage.CONTEXT)
def own_members(unit: Unit) -> Iterator[Outcome]:
    """Keeps the tables from a project's own `cuda::barrier`."""
    source = unit.source
    for at in source.occurrences("cuda"):
        member = _MEMBER.match(source.code, at.end)
        is_mapped = member and unit.tables.name(f"cuda::{member[1]}")
        if member and is_mapped and any(map(_is_in_cuda, unit.semantic.declarations(member[1]))):
            yield Claim(at)


def _is_in_cuda(declaration: Binding) -> bool:
    return declaration.home[-1:] == ("cuda",)


@rule("cuda", stage=Stage.CONTEXT)
def whole_namespace(unit: Unit) -> Iterator[Outcome]:
    """`using namespace cuda;` and aliases, where only libcu++ can be meant."""
    source = unit.source
    for at in source.occurrences("cuda"):
        if source.precedes(at.end, ";") and unit.semantic.names_namespace(at):
            needs = sorted(_included_pieces(unit))
            if needs and not source.qualifier_of(at) and not unit.semantic.declarations("cuda"):
                yield replace(at, "porter::cuda", "HIP has no libcu++.", needs)


def _included_pieces(unit: Unit) -> set[str]:
    answers = unit.files.visible.by_answer(_pieces_of_includes, unit.tables)
    return {piece for pieces, _ in answers for piece in pieces}


def _pieces_of_includes(source: Source, tables: Tables) -> frozenset[str]:
    rows = filter(None, (tables.header(include.header) for include in source.includes))
    return frozenset(need for row in rows if row.library == "libcudacxx" for need in row.needs)


@rule(stage=Stage.CONTEXT, languages=("cuda", "cpp"))
def namespace_in_macro(unit: Unit) -> Iterator[Outcome]:
    """`#define STD cuda::std`. Most members are the standard's, and the rest change where used."""
    source = unit.source
    for macro in _standing_for_std(source):
        yield replace(source.brackets.trim(macro.body), "::std", "HIP has no libcu++.")
    if not unit.files.visible.holding("cuda"):
        return
    for name in sorted(unit.files.visible.listed(source.names, _names_for_std)):
        for at in source.occurrences(name):
            member = _MEMBER.match(source.code, at.end)
            row = member and unit.tables.name(f"cuda::std::{member[1]}")
            if not member or not row:
                continue
            whole = Span(at.start, member.end())
            if row.status == "none":
                yield NO_EQUIVALENT.at(
                    whole, f"`{row.cuda}` has no HIP equivalent. {row.advice}".strip()
                )
            elif not row.hip.startswith("std::"):
                yield replace(whole, row.hip, "HIP has no libcu++.", row.needs)


@per_source
def _standing_for_std(source: Source) -> list[Macro]:
    macros = (
        (macro for group in source.macros.values() for macro in group)
        if "cuda" in source.names
        else ()
    )
    return [
        m
        for m in macros
        if m.parameters is None and "".join(m.text.split()).lstrip(":") == "cuda::std"
    ]


def _names_for_std(source: Source) -> set[str]:
    return {macro.name for macro in _standing_for_std(source)}
