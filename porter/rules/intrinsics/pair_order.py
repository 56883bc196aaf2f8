"""`<` and its kin on pairs of bfloat16, which ROCm 6.4 gets wrong."""

import re
from collections.abc import Iterator

from porter.model import Outcome, Span
from porter.rules import Stage, rule
from porter.rules.codes import API_DIFFERS
from porter.unit import Unit

_DECLARED = re.compile(r"nv_bfloat162\b(?:\s+const\b)?\s*([*&]?)\s*(?:__restrict__\s+)?(\w+)")
_COMPARED = re.compile(r"(?<![\w.>])(\w+)\s*(\[[^\[\]\n]{0,80}\]\s*)?(?:<=|>=|<(?!<)|>(?!>))")


@rule("__nv_bfloat162", "nv_bfloat162", stage=Stage.SURVEY)
def pair_order(unit: Unit) -> Iterator[Outcome]:
    code = unit.source.code_without_directives
    for function in unit.source.outline.functions:
        pairs = {name: mark for mark, name in _DECLARED.findall(code, *function.span)}
        for match in _COMPARED.finditer(code, *function.body) if pairs and function.body else ():
            if match[1] in pairs and (match[2] or pairs[match[1]] != "*"):
                yield API_DIFFERS.at(
                    Span(*match.span()),
                    "ROCm 6.4's ordering operators on bfloat16 pairs compare the wrong halves;"
                    " use `__hblt2`, `__hble2`, `__hbgt2` or `__hbge2`",
                )
