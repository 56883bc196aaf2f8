"""What a row of a mapping table does to one use of its name."""

from collections.abc import Iterator

from porter.model import Change, Edit, Outcome, Remark, Span
from porter.rules.codes import API_DIFFERS, NEEDS_NEWER_ROCM, NO_EQUIVALENT
from porter.tables import Row
from porter.targets import OLDEST_ROCM
from porter.unit import Unit


def apply_row(unit: Unit, row: Row, at: Span) -> Iterator[Outcome]:
    if row.status == "same" and not row.hip:
        end = at.end + unit.source.text.startswith(" ", at.end)
        yield Change(at, f"HIP needs no {row.cuda}.", [Edit(Span(at.start, end), "")], row.needs)
    elif row.status != "none":
        edits = [Edit(at, row.hip)] if row.hip and row.hip != row.cuda else []
        if edits or row.needs:
            yield Change(at, _reason(row), edits, row.needs)
    if remark := remark_on(row, at):
        yield remark


def _reason(row: Row) -> str:
    if row.hip.startswith("porter::"):
        return f"HIP lacks {row.cuda}, or gives it another meaning; {row.hip} has CUDA's."
    return f"{row.cuda} is {row.hip or row.cuda} in HIP."


def remark_on(row: Row, at: Span) -> Remark | None:
    if row.status == "none":
        return NO_EQUIVALENT.at(at, f"`{row.cuda}` has no HIP equivalent. {row.advice}".strip())
    if row.status == "newer":
        message = f"`{row.cuda}` is `{row.hip}`, which ROCm {OLDEST_ROCM} lacks. {row.advice}"
        return NEEDS_NEWER_ROCM.at(at, message.strip())
    if row.status == "differs":
        return API_DIFFERS.at(at, f"`{row.cuda}` differs in HIP. {row.advice}".strip())
    return None
