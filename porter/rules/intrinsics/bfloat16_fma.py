"""Fused multiply-add on bfloat16, which ROCm 6.4 rounds twice."""

from collections.abc import Iterator

from porter.model import Outcome
from porter.rules import Stage, rule
from porter.rules.codes import API_DIFFERS
from porter.unit import Unit


@rule("__hfma", "__hfma2", stage=Stage.SURVEY)
def bfloat16_fma(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if not any("bfloat16" in name for name in source.names):
        return
    for call in unit.calls(("__hfma", "__hfma2")):
        function = source.function_at(call.name.start)
        code = source.code_of(function.span) if function else ""
        if "bfloat16" in code or "half" not in code:
            yield API_DIFFERS.at(
                call.name,
                "on bfloat16, ROCm 6.4 rounds this to `float` first, so the last bit can differ"
                " from CUDA's: compare such results with a tolerance",
            )
