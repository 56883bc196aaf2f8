"""`mappings/api/calls.tsv`: calls whose arguments differ in HIP."""

from functools import cache
from typing import NamedTuple

from porter.tables.tsv import Numbers, Words, built_in


class _Written(NamedTuple):
    cuda: Words
    counts: Numbers
    when: str
    hip: str
    arguments: str
    status: str
    advice: str
    needs: Words
    overloads: Words


CALLS = built_in("api/calls", _Written)


class CallForm(NamedTuple):
    """`arguments` gives new text by position from 0: `$` is the old text, and nothing drops it."""

    counts: tuple[int, ...]
    when: str
    hip: str
    arguments: dict[int, str]
    status: str
    advice: str
    needs: tuple[str, ...]
    overloads: tuple[str, ...]


@cache
def call_forms() -> dict[str, list[CallForm]]:
    forms: dict[str, list[CallForm]] = {}
    for row in CALLS:
        changes = (change.partition("=") for change in row.arguments.split(";") if change)
        form = CallForm(
            row.counts,
            row.when,
            row.hip,
            {int(position) - 1: text for position, _, text in changes},
            row.status or "same",
            row.advice,
            row.needs,
            row.overloads,
        )
        for name in row.cuda:
            forms.setdefault(name, []).append(form)
    return forms
