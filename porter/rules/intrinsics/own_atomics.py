"""The project's own atomics that CUDA lacks and HIP has, such as `atomicMax(float*, float)`."""

from collections.abc import Iterator

from porter.model import Change, Outcome, insertion
from porter.rules import rule
from porter.syntax.masking import words
from porter.syntax.outline import Function
from porter.syntax.source import holds_pattern
from porter.unit import Unit

_ATOMICS = [
    f"atomic{operation}{scope}"
    for operation in ("Add", "Sub", "Exch", "Min", "Max", "CAS", "And", "Or", "Xor")
    for scope in ("", "_system")
]
_HIP_TYPES = frozenset({"float", "double", "long", "ulong", "size_t", "uint64_t"})
# clang takes this as a separate overload, and prefers it.
_PREFERRED = ' __attribute__((enable_if(true, "preferred to HIP\'s")))'


@rule(*_ATOMICS)
def own_atomics(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for function in source.outline.functions:
        if function.name in _ATOMICS and _clashes(unit, function):
            reason = f"HIP has this {function.name} too; the project's own stays in use."
            yield Change(
                function.name_span, reason, [insertion(function.parameters.end + 1, _PREFERRED)]
            )


def _clashes(unit: Unit, function: Function) -> bool:
    source = unit.source
    head = source.code_without_directives[function.span.start : function.name_span.start]
    if "template" in head or any(function.scope) or source.follows(function.name_span.start, "::"):
        return False
    if source.precedes(function.parameters.end + 1, "__attribute__((enable_if"):
        return False
    pointee = source.code_of(function.parameters).partition("*")[0]
    names = set(words(unit.files.expand(pointee).replace("$", " ")))
    return any(name in _HIP_TYPES or _is_alias(unit, name) for name in names)


def _is_alias(unit: Unit, name: str) -> bool:
    kind = f"(?:{'|'.join(sorted(_HIP_TYPES))})"
    typedef = rf"typedef[\w\s]{{0,40}}\b{kind}\s+{name}\s*;"
    alias = rf"{typedef}|using\s+{name}\s*=[\w\s:]{{0,40}}\b{kind}\s*;"
    return any(holds_pattern(source, alias) for source in unit.files.mentioning(name))
