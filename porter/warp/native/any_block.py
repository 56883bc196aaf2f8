"""A block's reduction whose launches are not all known.

The proof holds for blocks of one dimension. So the widened code asks for its block's shape when it
runs, and in any other block it groups the threads by 32, as it did before.
"""

import re

from porter.model import Edit
from porter.warp.native.expressions import WIDENED_OPERANDS
from porter.warp.native.reductions import WAVE_SIZE
from porter.warp.native.regroup import WAVE_COUNT

_LANES = "porter::block_lanes()"
_SHUFFLE = re.compile(r"(porter::wave_shfl_xor\w*\(\w+, \w+)\)")
# Loops keep their constant bounds, and so still unroll.
_AT_RUN_TIME = {
    **{text: text.replace(WAVE_SIZE, _LANES) for text in WIDENED_OPERANDS.values()},
    WIDENED_OPERANDS[">>", 5]: "porter::block_lane_bits()",
    WAVE_COUNT: f"porter::wave_count({_LANES})",
}


def for_any_block(edit: Edit) -> Edit:
    text = str(edit.text)
    return Edit(edit.span, _AT_RUN_TIME.get(text) or _SHUFFLE.sub(rf"\1, {_LANES})", text))
