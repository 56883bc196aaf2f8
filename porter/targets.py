"""An AMD GPU target. `porter.tables.targets` lists the known ones."""

from typing import NamedTuple

DEFAULT_ARCH = "gfx942"


class Target(NamedTuple):
    name: str
    wavefront: int
    shared_bytes: int
    features: frozenset[str]
    products: str
