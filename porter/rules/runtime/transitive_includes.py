"""Small floats that a file gets through a header whose HIP twin does not bring them in."""

import re
from collections.abc import Iterator

from porter.model import Change, Outcome
from porter.rules import Stage, rule
from porter.tables.api import TRANSITIVE_INCLUDES
from porter.unit import Unit

_SIGNS = ("half", "bfloat16", "_FP16", "_BF16", "__nv_", "__NV_")


@rule(stage=Stage.SURVEY)
def transitive_includes(unit: Unit) -> Iterator[Outcome]:
    source, files = unit.source, unit.files
    if not any(sign in source.vocabulary for sign in _SIGNS):
        return
    included = {i.header for seen in (*files.visible, *files.context) for i in seen.includes}
    for row in TRANSITIVE_INCLUDES:
        if not _any_matches(row.lost_by, included) or _any_matches(row.kept_by, included):
            continue
        for name in sorted(filter(re.compile(row.names).fullmatch, source.names)):
            for at in unit.uses(name):
                reason = f"In HIP, {name} needs its own header."
                yield Change(at, reason, needs=[f"<{row.header}>"])


def _any_matches(pattern: str, headers: set[str]) -> bool:
    return any(re.fullmatch(pattern, header) for header in headers)
