"""A GPU target. `porter.tables.targets` lists AMD's."""

from typing import NamedTuple

DEFAULT_ARCH = "gfx942"
DEFAULT_NVIDIA_ARCH = "sm_80"
# Ports are written for this release. A name whose row has a later `since` is reported.
OLDEST_ROCM = "6.4"


class Target(NamedTuple):
    name: str
    wavefront: int
    shared_bytes: int
    features: frozenset[str]
    products: str
