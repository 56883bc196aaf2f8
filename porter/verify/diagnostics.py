"""Reading errors out of what clang and its linker print."""

import re
from itertools import pairwise
from typing import NamedTuple

_LOCATED = re.compile(r"(.+?):(\d+):(?:(\d+):)? (?:fatal )?(error|warning|note|remark): (.*)")
_UNLOCATED = re.compile(r"(?:[^\s:]+: )?(?:fatal )?error: (?:<unknown>:0:0: )?(.*)")
_INCLUDED_FROM = re.compile(r"In file included from (.+):(\d+):")
_INSTANTIATION = re.compile(r"(?:requested|required) here$|^called by ")
_SAYS_NOTHING = re.compile(r"too many errors emitted|.*command failed (?:with exit code|due to)")


class Location(NamedTuple):
    """`column` counts bytes from 1, and is 0 where the compiler gives none."""

    file: str
    line: int
    column: int = 0


class Diagnostic(NamedTuple):
    """`uses` instantiate the code at fault and `includes` lead to its file, innermost first."""

    message: str
    place: Location | None
    uses: list[Location]
    notes: list[Location]
    includes: list[Location]


def read_errors(output: str) -> list[Diagnostic]:
    errors: list[Diagnostic] = []
    uses: list[Location] = []
    notes: list[Location] = []
    pending: list[Location] = []
    # clang prints a file's include stack only when it differs from the last that it printed.
    stacks: dict[str, list[Location]] = {}
    for line in output.splitlines():
        if included := _INCLUDED_FROM.fullmatch(line):
            pending.insert(0, Location(included[1], int(included[2])))
        elif located := _LOCATED.fullmatch(line):
            file, number, column, kind, message = located.groups()
            place = Location(file, int(number), int(column or 0))
            stacks[file], pending = pending or stacks.get(file, []), []
            if kind == "note":
                (uses if _INSTANTIATION.search(message) else notes).append(place)
                continue
            uses, notes = [], []
            if kind == "error":
                errors.append(Diagnostic(message, place, uses, notes, stacks[file]))
        elif (unlocated := _UNLOCATED.fullmatch(line)) and not _SAYS_NOTHING.match(unlocated[1]):
            uses, notes = [], []
            errors.append(Diagnostic(unlocated[1], None, uses, notes, []))
    # clang prints the uses only with the first error of an instantiation.
    for earlier, error in pairwise(errors):
        if error.place and earlier.place and error.place.file == earlier.place.file:
            error.uses.extend([] if error.uses else earlier.uses)
    return errors
