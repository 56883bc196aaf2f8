"""`mappings/calls.tsv`: calls whose arguments differ in HIP."""

from functools import cache
from typing import NamedTuple

from porter.resources import table_rows


class CallForm(NamedTuple):
    """`arguments` gives new text by position from 0: `$` is the old text, and nothing drops it."""

    counts: tuple[int, ...]
    when: str
    hip: str
    arguments: dict[int, str]
    status: str
    advice: str
    needs: tuple[str, ...]


@cache
def call_forms() -> dict[str, list[CallForm]]:
    forms: dict[str, list[CallForm]] = {}
    for row in table_rows("calls"):
        changes = (change.partition("=") for change in row["arguments"].split(";") if change)
        form = CallForm(
            tuple(map(int, row["count"].split())),
            row["when"],
            row["hip"],
            {int(position) - 1: text for position, _, text in changes},
            row["status"] or "same",
            row["advice"],
            tuple(row["needs"].split()),
        )
        for name in row["cuda"].split():
            forms.setdefault(name, []).append(form)
    return forms
