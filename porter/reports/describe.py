"""What the workers work out about each file for the reports."""

from typing import NamedTuple

from porter.engine.file import UnitPort
from porter.inventory.records import Inventory, take_inventory
from porter.reports.diff import Diff, side_by_side


class Description(NamedTuple):
    inventory: Inventory
    diff: Diff | None = None


def plain(result: UnitPort) -> Description:
    return Description(take_inventory(result))


def with_diff(result: UnitPort) -> Description:
    return Description(take_inventory(result), side_by_side(result))
