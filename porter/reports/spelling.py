"""What becomes of a CUDA name or header in a tree that keeps CUDA, for `explain` and hovers."""

from porter.engine.keep.aliases import may_be_macro
from porter.languages import SHADOW_FOLDER
from porter.tables import Row
from porter.unit import Unit


def kept_spelling(row: Row, unit: Unit) -> str:
    """A message, with code between backticks. `unit` is where the name stands."""
    return f"`{row.cuda}` keeps its spelling. {_for_amd(row, unit)}"


def _for_amd(row: Row, unit: Unit) -> str:
    if row.status == "none":
        return "No header can supply it, so keep its uses under `#ifndef __HIP_PLATFORM_AMD__`."
    if row.hip == row.cuda:
        return "The AMD build has it under the same name."
    if unit.tables.header(row.cuda):
        brought = f", and includes `{row.hip}`" if row.hip else ""
        return f"For AMD, `{SHADOW_FOLDER}/{row.cuda}` stands in for it{brought}."
    if not row.hip:
        return "The AMD build does without it."
    if "::" in row.cuda:
        return (
            f"For AMD, a header in `{SHADOW_FOLDER}/` makes it `{row.hip}`, or guarded lines do"
            " where no declaration can."
        )
    if may_be_macro(unit, row.cuda):
        return f"For AMD, a header in `{SHADOW_FOLDER}/` makes it `{row.hip}`."
    return (
        "A header's macro would reach other code too, so a source that uses it gains a guarded"
        f" line or a longer `#if`, which gives AMD `{row.hip}`."
    )
