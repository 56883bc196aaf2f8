"""What the workers work out about each file for the reports."""

from typing import NamedTuple

from porter.engine.file import UnitPort
from porter.inventory.records import Inventory, take_inventory


class Description(NamedTuple):
    inventory: Inventory


def describe(result: UnitPort) -> Description:
    return Description(take_inventory(result))
