"""The namespace `cuda`, which libcu++ shares with many projects.

The names themselves are table rows.
"""

import re
from collections.abc import Iterator

from porter.analysis.qualifiers import names_namespace, qualifier_of
from porter.model import Claim, Outcome, replace
from porter.rules import Stage, rule
from porter.semantic.ownership import Declaration
from porter.unit import Unit

_MEMBER = re.compile(r"\s*::\s*(\w+)")


@rule("cuda", stage=Stage.CONTEXT)
def own_members(unit: Unit) -> Iterator[Outcome]:
    """Keeps the tables from a project's own `cuda::barrier`."""
    source = unit.source
    for at in source.occurrences("cuda"):
        member = _MEMBER.match(source.code, at.end)
        is_mapped = member and unit.tables.name(f"cuda::{member[1]}")
        if member and is_mapped and any(map(_is_in_cuda, unit.ownership.declarations(member[1]))):
            yield Claim(at)


def _is_in_cuda(declaration: Declaration) -> bool:
    around = [region.name for region in declaration.source.regions_at(declaration.at.start)]
    return bool(around) and around[-1].rpartition(":")[2].strip() == "cuda"


@rule("cuda", stage=Stage.CONTEXT)
def whole_namespace(unit: Unit) -> Iterator[Outcome]:
    """`using namespace cuda;` and aliases, where only libcu++ can be meant."""
    source = unit.source
    for at in source.occurrences("cuda"):
        if source.precedes(at.end, ";") and names_namespace(source, at):
            needs = sorted(_included_pieces(unit))
            if needs and not qualifier_of(source, at) and not unit.ownership.declarations("cuda"):
                yield replace(at, "porter::cuda", "HIP has no libcu++.", needs)


def _included_pieces(unit: Unit) -> set[str]:
    includes = (include for source in unit.files.visible for include in source.includes)
    rows = filter(None, (unit.tables.header(include.header) for include in includes))
    return {need for row in rows if row.library == "libcudacxx" for need in row.needs}
