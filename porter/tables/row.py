"""One row of a table of names or headers, and the library that it belongs to."""

from functools import cache
from typing import Literal, NamedTuple

from porter.tables.tsv import Words, built_in
from porter.targets import OLDEST_ROCM

STATUSES = {
    "same": "HIP has it, and it behaves the same",
    "differs": "HIP has it, with a difference that a person should check",
    "newer": f"needs a ROCm newer than {OLDEST_ROCM}",
    "none": "HIP has no equivalent",
}

UNKNOWN_RELEASE = "unknown"

Category = Literal["", "warp", "cub_warp", "intrinsic"]


class Row(NamedTuple):
    """`needs` lists what a file must include for `hip` to compile; see `porter.model.Change`.

    `since` is the first ROCm release known to have `hip`, or empty if every supported one has it.
    `category` hands the name to the rules for its kind.
    """

    cuda: str
    hip: str
    library: str
    status: str
    advice: str = ""
    needs: Words = ()
    since: str = ""
    category: Category = ""


class Library(NamedTuple):
    """`advice` serves the library's names that have no equivalent and no advice of their own."""

    name: str
    title: str
    counterpart: str
    advice: str


LIBRARIES = built_in("api/libraries", Library)


@cache
def libraries() -> dict[str, Library]:
    return {library.name: library for library in LIBRARIES}


def for_release(row: Row, rocm: str = OLDEST_ROCM) -> Row:
    """What a row, as one of porter's tables states it, means to a user of that ROCm."""
    if row.status == "none":
        library = libraries().get(row.library)
        return row._replace(advice=library.advice) if library and not row.advice else row
    if row.since == UNKNOWN_RELEASE:
        return row._replace(status="newer")
    if row.since and _numbers(row.since) > _numbers(rocm):
        return row._replace(status="newer", advice=_advice_to_upgrade(row, rocm))
    return row


def _numbers(release: str) -> list[int]:
    return [int(part) for part in release.split(".")]


def _advice_to_upgrade(row: Row, rocm: str) -> str:
    major = _numbers(row.since)[0]
    needed = f"ROCm {major if major > _numbers(rocm)[0] else row.since}"
    if needed in row.advice:  # the row's own advice already says so
        return row.advice
    return f"This needs {needed}: it is absent from ROCm {rocm}. {row.advice}".strip()
