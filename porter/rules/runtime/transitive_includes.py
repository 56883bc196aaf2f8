"""Names that a file gets through a header whose HIP twin does not bring them in."""

import re
from collections.abc import Iterator

from porter.analysis.host_compilers import host_units
from porter.model import Change, Outcome
from porter.rules import Stage, rule
from porter.syntax.source import Source
from porter.tables.api import TRANSITIVE_INCLUDES
from porter.unit import Unit

_ANY_LOSER = "|".join(row.lost_by for row in TRANSITIVE_INCLUDES)


@rule(languages=("cuda", "cpp"), stage=Stage.SURVEY)
def transitive_includes(unit: Unit) -> Iterator[Outcome]:
    source, files = unit.source, unit.files.around
    if not files.where(_includes, _ANY_LOSER) or not unit.sees_toolkit:
        return
    for row in TRANSITIVE_INCLUDES:
        if not files.where(_includes, row.lost_by) or files.where(_includes, row.kept_by):
            continue
        if not row.header.endswith(".h") and host_units(unit, "c"):
            continue
        for name in sorted(filter(re.compile(row.names).fullmatch, source.names)):
            if unit.language == "cpp" and row.header.startswith("hip"):
                continue
            for at in unit.uses(name):
                reason = f"In HIP, {name} needs its own header."
                yield Change(at, reason, needs=[f"<{row.header}>"])


def _includes(source: Source, pattern: str) -> bool:
    return any(re.fullmatch(pattern, include.header) for include in source.includes)
