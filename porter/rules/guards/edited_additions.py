"""Lines that porter wrote for AMD and that somebody has edited, in a tree that keeps CUDA."""

from collections.abc import Iterator

from porter.languages import C_FAMILY
from porter.model import FindingKind, Outcome
from porter.rules import Stage, rule
from porter.syntax.additions import TAG_START
from porter.unit import Unit

EDITED_BY_HAND = FindingKind(
    "edited-by-hand",
    "warning",
    "Lines that porter wrote for AMD have been edited, so it no longer keeps them in step.",
    "porter never overwrites a person's work. If the CUDA code beside these lines changes, AMD"
    " goes on running the old version.",
    "Check that both sides agree, and add `// porter: ignore[edited-by-hand]` to the line. To have"
    " porter write them again, delete all but the CUDA code.",
    "#ifdef __HIP_PLATFORM_AMD__ /* porter:0000 */\n  tuned(x);\n#else\n  plain(x);\n#endif",
)


@rule(languages=C_FAMILY, stage=Stage.BRANCHES, mode="keep-cuda")
def edited_additions(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for directive in source.directives if TAG_START in source.text else ():
        if source.is_edited_addition(directive):
            message = (
                "these lines for AMD were edited; keep them in step with the CUDA code by hand"
            )
            yield EDITED_BY_HAND.at(directive.span, message)
