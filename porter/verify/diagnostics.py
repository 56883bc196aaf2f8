"""Reading errors out of what clang, gcc and their linkers print."""

import re
from itertools import pairwise
from typing import NamedTuple

_LOCATED = re.compile(r"(.+?):(\d+):(?:(\d+):)? (?:fatal )?(error|warning|note|remark): (.*)")
_UNLOCATED = re.compile(r"(?:[^\s:]+: )?(?:fatal )?error: (?:<unknown>:0:0: )?(.*)")
_INCLUDED_FROM = re.compile(r"(In file included| +) from (.+?):(\d+)(?::\d+)?[:,]")
_REQUIRED_FROM = re.compile(r"(.+?):(\d+):(\d+): +(?:recursively )?required (?:from|by) .*")
_FROM_LINKER = re.compile(r"(?:\S*/)?(?:ld\.)?lld(?:-\d+)?: error: (.*)")
_FROM_GNU_LINKER = re.compile(
    r"(?:undefined reference to|multiple definition of) `.*?'|cannot find -l[^\s:]+"
    r"|relocation R_.* can not be used .*|(?:hidden|protected) symbol `.*' isn't defined"
)
_INSTANTIATION = re.compile(r"(?:requested|required) here$|^called by ")
_SAYS_NOTHING = re.compile(
    r"too many errors emitted|.*command .*failed (?:with exit code|due to)|ld returned"
)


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
    is_link: bool = False

    @property
    def places(self) -> list[Location]:
        """The most telling first."""
        return [*filter(None, [self.place]), *self.uses, *self.notes, *self.includes]


def read_errors(output: str) -> list[Diagnostic]:
    errors: list[Diagnostic] = []
    uses: list[Location] = []
    notes: list[Location] = []
    pending: list[Location] = []
    required: list[Location] = []  # gcc prints the uses before the error, and clang after it
    # clang prints a file's include stack only when it differs from the last that it printed.
    stacks: dict[str, list[Location]] = {}
    for line in output.splitlines():
        if included := _INCLUDED_FROM.fullmatch(line):
            at = len(pending) if included[1].isspace() else 0  # gcc goes outwards, clang inwards
            pending.insert(at, Location(included[2], int(included[3])))
        elif use := _REQUIRED_FROM.fullmatch(line):
            required.append(Location(use[1], int(use[2]), int(use[3])))
        elif link := _FROM_LINKER.fullmatch(line) or _FROM_GNU_LINKER.search(line):
            uses, notes = [], []
            errors.append(Diagnostic(link[link.lastindex or 0], None, [], [], [], is_link=True))
        elif located := _LOCATED.fullmatch(line):
            file, number, column, kind, message = located.groups()
            place = Location(file, int(number), int(column or 0))
            pending += stacks.get(pending[-1].file, []) if pending else []  # gcc omits what it said
            stacks.update((outer.file, pending[at + 1 :]) for at, outer in enumerate(pending))
            stacks[file], pending = pending or stacks.get(file, []), []
            if kind == "note":
                (uses if _INSTANTIATION.search(message) else notes).append(place)
                continue
            uses, notes, required = required, [], []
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
