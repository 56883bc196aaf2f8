"""What a proof knows about a value, and how it gives up."""

from enum import Enum, auto
from typing import NamedTuple


class Refusal(Exception):
    """Why something is not widened. The text completes "it is not widened because ..."."""


class Kind(Enum):
    # The same at any warp size.
    UNIFORM = auto()  # and the same for all threads that work together
    VARYING = auto()
    # The launch's shape.
    THREAD = auto()  # threadIdx.x
    BLOCK = auto()  # blockDim.x, plus `number`
    BLOCK_INDEX = auto()  # blockIdx.x or gridDim.x
    BLOCKS = auto()  # BLOCK_INDEX times blockDim.x
    GRID_THREAD = auto()  # BLOCKS plus threadIdx.x
    # Places in a warp.
    LANE = auto()
    LANE_START = auto()  # a uniform value plus LANE
    WARP = auto()
    WARP_COUNT = auto()
    # Stages of a reduction with the operation `op`.
    SHARE = auto()  # what one lane has gathered in a strided loop
    PARTIAL = auto()  # one warp's result
    SLOT = auto()  # a PARTIAL read back by the lane with its warp's number
    FIRST_SLOT = auto()  # the first warp's PARTIAL, read back
    GATHERED = auto()  # a SLOT, or the identity in lanes that have none
    LEADER = auto()  # the same at any warp size, but only in the first thread
    SHARED = auto()  # the shared array `name`
    # Conditions.
    ONE_LANE = auto()  # the lane is `number`
    FIRST_WARP = auto()
    FIRST_32 = auto()
    FIRST_THREAD = auto()
    HAS_SLOT = auto()
    EACH_ITEM = auto()  # the body of a strided loop
    # Depends on the warp size in some other way.
    SPOILT = auto()


class Value(NamedTuple):
    """`type` is the declared type, without pointers. `everywhere`: valid in all lanes or warps.

    `name` tells one array, or one reduction, from another.
    """

    kind: Kind
    number: int | None = None
    op: str = ""
    type: str = ""
    everywhere: bool = False
    name: str = ""


UNIFORM, VARYING, SPOILT = Value(Kind.UNIFORM), Value(Kind.VARYING), Value(Kind.SPOILT)
PLAIN = (Kind.UNIFORM, Kind.VARYING)
# Applying these twice to a value changes nothing, so a missing lane may stand in for itself.
IDEMPOTENT = ("min", "max", "&", "|")


def joined(*values: Value) -> Value:
    """The result of computing with plain values."""
    types = {value.type for value in values if value.type != "literal"}
    varies = any(value.kind != Kind.UNIFORM for value in values)
    return Value(
        Kind.VARYING if varies else Kind.UNIFORM,
        type=types.pop() if len(types) == 1 else "" if types else "literal",
    )
