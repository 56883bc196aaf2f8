"""`atomicCAS` and `atomicExch` on 16 bytes, which AMD GPUs cannot do."""

import re
from collections.abc import Iterator

from porter.analysis.variables import indirections
from porter.model import Outcome, Span
from porter.rules import rule
from porter.rules.codes import CALL_DIFFERS
from porter.unit import Unit

_ATOMICS = [
    f"atomic{name}{scope}" for name in ("CAS", "Exch") for scope in ("", "_block", "_system")
]
_WIDE = frozenset(
    "__int128 __int128_t __uint128_t int4 uint4 float4 long2 ulong2 longlong2 ulonglong2"
    " double2".split()
)
_PLACE = re.compile(r"&?\s*(\w+)\s*(?:\[.*\]|\+.*)?", re.DOTALL)
_CAST = re.compile(r"(?:\w+_cast\s*<|\()\s*(?:unsigned\s+)?(\w+)\s*\*")


@rule(*_ATOMICS)
def wide_atomics(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    types = sorted(_WIDE & source.names)
    for call in unit.calls(_ATOMICS) if types else ():
        name = source.code_of(call.name)
        if not call.arguments or unit.ownership.declarations(name):
            continue
        cast = _CAST.match(source.code, *call.arguments[0])
        place = _PLACE.fullmatch(source.code, *call.arguments[0])
        if (cast and cast[1] in _WIDE) or (
            place and any(indirections(unit, Span(*place.span(1)), t) is not None for t in types)
        ):
            yield CALL_DIFFERS.at(
                call.name,
                f"AMD GPUs have no 128-bit `{name}`. Pack the value into 64 bits, or use an index"
                " into a table",
            )
