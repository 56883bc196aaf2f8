"""Say whether two runs of a program differ, and where."""

import re
from itertools import zip_longest
from typing import NamedTuple

from porter.emulate.execute import Failure
from porter.targets import Target

_LINES_SHOWN = 5
_COLUMNS_SHOWN = 120


class Run(NamedTuple):
    target: Target
    status: int
    output: bytes


def describe_status(status: int) -> str:
    names = {failure.value: failure.name.lower().replace("_", " ") for failure in Failure}
    return f"{status} ({names[status]})" if status in names else str(status)


def differences(first: Run, second: Run, ignore: re.Pattern[str] | None = None) -> list[str]:
    """Lines for the user; none if the runs agree. Lines that both match `ignore` count as equal."""
    report = []
    if first.status != second.status:
        report.append(
            f"  exit status: {describe_status(first.status)} on {first.target.name}, "
            f"{describe_status(second.status)} on {second.target.name}"
        )
    differing = [
        (number, left, right)
        for number, (left, right) in enumerate(zip_longest(_lines(first), _lines(second)), 1)
        if left != right
        and not (ignore and left and right and ignore.search(left) and ignore.search(right))
    ]
    width = max(len(first.target.name), len(second.target.name))
    for number, left, right in differing[:_LINES_SHOWN]:
        column = next(i for i, (a, b) in enumerate(zip_longest(left or "", right or "")) if a != b)
        report.append(f"  line {number}, column {column + 1}:")
        for run, line in ((first, left), (second, right)):
            report.append(f"    {run.target.name:{width}}  {_excerpt(line, column)}")
    if len(differing) > _LINES_SHOWN:
        report.append(f"  and {len(differing) - _LINES_SHOWN} more lines")
    if differing and sorted(_lines(first)) == sorted(_lines(second)):
        report.append("  Both printed the same lines, in another order.")
    return report


def _lines(run: Run) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in run.output.splitlines(keepends=True)]


def _excerpt(line: str | None, column: int) -> str:
    if line is None:
        return "(no such line)"
    text = line.removesuffix("\n")
    start = max(0, column - _COLUMNS_SHOWN // 2) if len(text) > _COLUMNS_SHOWN else 0
    end = start + _COLUMNS_SHOWN
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[start:end])
    return ("..." if start else "") + shown + ("..." if end < len(text) else "")
