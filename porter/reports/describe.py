"""What the workers work out about each file for the reports."""

from collections import Counter
from typing import NamedTuple

from porter.engine.file import UnitPort
from porter.inventory.records import Inventory, take_inventory
from porter.reports.diff import Diff, side_by_side


class Description(NamedTuple):
    """`reasons` are those of the file's edits, the most frequent first."""

    inventory: Inventory
    reasons: tuple[str, ...]
    diff: Diff | None = None


def plain(result: UnitPort) -> Description:
    return Description(take_inventory(result), _reasons(result))


def with_diff(result: UnitPort) -> Description:
    return Description(take_inventory(result), _reasons(result), side_by_side(result))


def _reasons(result: UnitPort) -> tuple[str, ...]:
    counts = Counter(edit.reason for edit in result.replacements if edit.reason)
    return tuple(reason for reason, _ in counts.most_common())
