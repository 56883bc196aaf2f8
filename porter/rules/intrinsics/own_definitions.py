"""Intrinsics that the project defines or overloads itself keep their names."""

from collections.abc import Iterator

from porter.analysis.guards.profiles import guards
from porter.model import Change, Claim, Outcome
from porter.rules import rule
from porter.semantic.bindings import Binding
from porter.syntax.masking import words
from porter.tables import names_in
from porter.unit import Unit


@rule()
def own_definitions(unit: Unit) -> Iterator[Outcome]:
    for name in sorted(unit.source.names & names_in("intrinsic")):
        row = unit.tables.name(name)
        functions = [d for d in unit.semantic.declarations(name) if d.kind == "function"]
        uses = unit.uses(name) if functions else []
        if not row or not uses:
            continue
        if row.hip.startswith("porter::") and not name.startswith("__nv_"):
            # Calls that the project's own overloads do not fit still reach the supplied function.
            needs = [need.replace(":", ":overloaded_") for need in row.needs]
            for at in (uses[0], uses[-1]):
                yield Change(at, f"HIP lacks CUDA's {name}.", needs=needs)
        elif name.startswith(("__", "atomic")) or all(map(_is_under_guard, functions)):
            continue  # An overload or a stand-in, which is renamed with its uses.
        yield from map(Claim, uses)


def _is_under_guard(declaration: Binding) -> bool:
    around = declaration.source.branches_at(declaration.at.start)
    conditions = " ".join(branch.condition for chain, _ in around for branch in chain)
    return not guards().keys().isdisjoint(words(conditions))
