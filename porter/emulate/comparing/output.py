"""Say whether two runs of a program print the same, and where they do not."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from porter.emulate.execute import Failure, Run

_LINES_SHOWN = 5
_COLUMNS_SHOWN = 120
_STRAY_FACTOR = 16  # as for memory
_NUMBER = re.compile(r"([-+]?(?:0x[0-9a-f.]+p[-+]?\d+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,4})?|nan))")
_ADDRESS = re.compile(r"0x[57af][0-9a-f]{11}\b")


class Line(NamedTuple):
    number: int
    text: str


Pair = tuple[Line | None, Line | None]


def describe_status(status: int) -> str:
    names = {failure.value: failure.name.lower().replace("_", " ") for failure in Failure}
    return f"{status} ({names[status]})" if status in names else str(status)


def differences(first: Run, second: Run, ignore: re.Pattern[str] | None = None) -> list[str]:
    """Lines for the user; none if the runs agree. Lines that both match `ignore` count as equal."""
    differing = [
        (left, right)
        for left, right in unlike(lines_of(first), lines_of(second))
        if not (
            ignore and left and right and ignore.search(left.text) and ignore.search(right.text)
        )
    ]
    return [*status_difference(first, second), *describe(differing, first, second)]


def status_difference(first: Run, second: Run) -> list[str]:
    if first.status == second.status:
        return []
    return [
        f"  exit status: {describe_status(first.status)} on {first.name}, "
        f"{describe_status(second.status)} on {second.name}"
    ]


def lines_of(run: Run, ignore: re.Pattern[str] | None = None) -> list[Line]:
    texts = (line.decode(errors="surrogateescape") for line in run.output.splitlines(keepends=True))
    return [
        Line(n, text) for n, text in enumerate(texts, 1) if not (ignore and ignore.search(text))
    ]


def unlike(
    first: Sequence[Line],
    second: Sequence[Line],
    tolerance: float | None = None,
    again: Sequence[Line] = (),
) -> list[Pair]:
    """With a tolerance, addresses do not count. An infinite one lets any two numbers agree.

    `again` is what another run of the first printed, and excuses what varies between the two.
    """
    return [
        (left, right)
        for left, right, other in zip_longest(first, second, again[: len(first)])
        if not (left and right and _agree(left.text, right.text, (other or left).text, tolerance))
    ]


def is_reordering(first: Iterable[Line], second: Iterable[Line]) -> bool:
    return Counter(line.text for line in first) == Counter(line.text for line in second)


def kinds_of(lines: Iterable[Line]) -> set[tuple[str, ...]]:
    """What the lines say but for their numbers, however often."""
    return {tuple(_parts(line.text)[0]) for line in lines}


def describe(differing: list[Pair], first: Run, second: Run) -> list[str]:
    report = []
    width = max(len(first.name), len(second.name))
    for left, right in differing[:_LINES_SHOWN]:
        texts = [line.text if line else None for line in (left, right)]
        column = next(
            i for i, (a, b) in enumerate(zip_longest(*(t or "" for t in texts))) if a != b
        )
        number = next(line.number for line in (left, right) if line)
        report.append(f"  line {number}, column {column + 1}:")
        for run, text in zip((first, second), texts, strict=True):
            report.append(f"    {run.name:{width}}  {_excerpt(text, column)}")
    if len(differing) > _LINES_SHOWN:
        report.append(f"  and {len(differing) - _LINES_SHOWN} more lines")
    if differing and is_reordering(lines_of(first), lines_of(second)):
        report.append("  Both printed the same lines, in another order.")
    return report


def _agree(left: str, right: str, again: str, tolerance: float | None) -> bool:
    if left == right or tolerance is None:
        return left == right
    (words, ours), (other_words, theirs), (words_again, repeated) = map(
        _parts, (left, right, again)
    )
    if words != words_again:
        return True
    return words == other_words and all(
        _is_close(a, b, tolerance) or (not _is_close(a, c, tolerance) and _strays_alike(a, b, c))
        for a, b, c in zip(ours, theirs, repeated, strict=True)
    )


def _parts(text: str) -> tuple[list[str], list[str]]:
    """The words and the numbers. A sign or a digit more may take the place of a space."""
    parts = _NUMBER.split(_ADDRESS.sub("address", text))
    return [words.strip(" ") for words in parts[::2]], parts[1::2]


def _strays_alike(first: str, second: str, again: str) -> bool:
    """An integer that varies may be anything, such as a seed."""
    a, b, c = map(_value, (first, second, again))
    return first.lstrip("-").isdigit() or not abs(a - b) > _STRAY_FACTOR * abs(a - c)


def _is_close(left: str, right: str, tolerance: float) -> bool:
    """Integers must be equal. Printing may have rounded two close values one digit apart."""
    if left == right or math.isinf(tolerance) or ("nan" in left and "nan" in right):
        return True
    if not tolerance or "nan" in left + right or (left + right).replace("-", "").isdigit():
        return False
    if "0x" in left + right:
        return math.isclose(_value(left), _value(right), rel_tol=tolerance)
    a, b = Decimal(left), Decimal(right)
    last_digit = Decimal(1).scaleb(min(int(number.as_tuple().exponent) for number in (a, b)))
    size = max(abs(a), abs(b))
    is_precise = size >= 100 * last_digit
    return abs(a - b) <= Decimal(tolerance) * size + (last_digit if is_precise else 0)


def _value(number: str) -> float:
    try:
        return float.fromhex(number) if "0x" in number else float(number)
    except (ValueError, OverflowError):
        return math.nan


def _excerpt(line: str | None, column: int) -> str:
    if line is None:
        return "(no such line)"
    text = line.removesuffix("\n")
    start = max(0, column - _COLUMNS_SHOWN // 2) if len(text) > _COLUMNS_SHOWN else 0
    end = start + _COLUMNS_SHOWN
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[start:end])
    return ("..." if start else "") + shown + ("..." if end < len(text) else "")
