"""A block's reduction whose proof holds for some blocks only: flat ones, or those under a limit.

The widened code asks for its block's shape when it runs, and in any other block it groups the
threads by 32, as it did before.
"""

import re

from porter.analysis.warp.native.expressions import WIDENED_OPERANDS
from porter.analysis.warp.native.reductions import WAVE_SIZE
from porter.analysis.warp.native.regroup import WAVE_COUNT
from porter.model import Edit

_SHUFFLE = re.compile(r"(porter::wave_shfl_xor\w*\(\w+, \w+)\)")


def for_any_block(edit: Edit, most_threads: int | None) -> Edit:
    """Loops keep their constant bounds, and so still unroll."""
    text, limit = str(edit.text), most_threads or ""
    lanes = f"porter::block_lanes({limit})"
    if text == WIDENED_OPERANDS[">>", 5]:
        return Edit(edit.span, f"porter::block_lane_bits({limit})")
    if text in WIDENED_OPERANDS.values():
        return Edit(edit.span, text.replace(WAVE_SIZE, lanes))
    if text == WAVE_COUNT:
        return Edit(edit.span, f"porter::wave_count({lanes})")
    return Edit(edit.span, _SHUFFLE.sub(rf"\1, {lanes})", text))
