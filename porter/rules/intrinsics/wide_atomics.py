"""`atomicCAS` and `atomicExch` on 16 bytes, which AMD GPUs cannot do."""

from collections.abc import Iterator

from porter.model import Outcome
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


@rule(*_ATOMICS)
def wide_atomics(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for call in unit.calls(_ATOMICS):
        name = source.code_of(call.name)
        if not call.arguments or unit.semantic.resolve(call.name):
            continue
        types = unit.semantic.types_of(call.arguments[0])
        if all(each.depth and each.base.name.removeprefix("unsigned ") in _WIDE for each in types):
            yield CALL_DIFFERS.at(
                call.name,
                f"AMD GPUs have no 128-bit `{name}`. Pack the value into 64 bits, or use an index"
                " into a table",
            )
