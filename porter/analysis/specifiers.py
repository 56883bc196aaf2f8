"""Adding `__host__` or `__device__` to a function."""

from porter.analysis.host_compilers import reaches_host_compiler
from porter.caches import per_source
from porter.model import Edit, insertion
from porter.syntax.outline import Function
from porter.syntax.source import Source
from porter.unit import Unit


def with_specifiers(unit: Unit, function: Function, specifiers: str) -> Edit:
    """A header that has them only behind macros may go to a compiler that does not know them."""
    source, at = unit.source, unit.semantic.signature(function).head.start
    if not reaches_host_compiler(unit) or _spells_specifiers(source):
        return insertion(at, specifiers)
    line = source.line_at(at).start
    guarded = f"#ifdef __HIP__\n{specifiers.rstrip()}\n#endif\n"
    return (
        insertion(at, f"\n{guarded}") if source.code[line:at].strip() else insertion(line, guarded)
    )


@per_source
def _spells_specifiers(source: Source) -> bool:
    places = source.occurrences("__device__")
    return any(
        not source.directive_at(at.start) and not any(source.branches_at(at.start)) for at in places
    )


def knows_specifiers(unit: Unit) -> bool:
    """A header that g++ compiles too may have them only behind a macro."""
    return unit.files.compiled_by_nvcc and not reaches_host_compiler(unit)
