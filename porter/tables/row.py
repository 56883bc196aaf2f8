"""One row of a mapping table, and the library that it belongs to."""

from functools import cache
from typing import NamedTuple

from porter.resources import table_rows

COLUMNS = ("cuda", "hip", "library", "status", "advice", "needs")

STATUSES = {
    "same": "HIP has it, and it behaves the same",
    "differs": "HIP has it, with a difference that a person should check",
    "newer": "needs a ROCm newer than 6.4",
    "none": "HIP has no equivalent",
}


class Row(NamedTuple):
    """`needs` lists what a file must include for `hip` to compile; see `porter.model.Change`."""

    cuda: str
    hip: str
    library: str
    status: str
    advice: str = ""
    needs: tuple[str, ...] = ()


class Library(NamedTuple):
    """`advice` serves the library's names that have no equivalent and no advice of their own."""

    name: str
    title: str
    counterpart: str
    advice: str


@cache
def libraries() -> dict[str, Library]:
    return {
        row["library"]: Library(row["library"], row["title"], row["counterpart"], row["advice"])
        for row in table_rows("libraries")
    }


def parse_row(line: str) -> Row:
    """The mapping that a line of a built-in table states. Empty last cells may be left out."""
    cells = line.split("\t")
    cuda, hip, library, status, advice, needs = cells + [""] * (len(COLUMNS) - len(cells))
    if status == "none" and not advice and library in libraries():
        advice = libraries()[library].advice
    return Row(cuda, hip, library, status, advice, tuple(needs.split()))
