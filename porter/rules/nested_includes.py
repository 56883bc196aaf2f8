"""Files that are included inside a namespace, a class or a function."""

from collections.abc import Iterator

from porter.model import Change, Outcome, Span
from porter.rules import rule
from porter.unit import Unit

_in_progress: set[str] = set()  # files may include each other


@rule(languages=("cuda", "cpp"))
def nested_includes(unit: Unit) -> Iterator[Outcome]:
    """What such a file gains must first be included at file scope; its guards do the rest."""
    source, project = unit.source, unit.project
    first_brace = source.code.find("{")
    for include in source.includes if first_brace >= 0 else ():
        at = include.span.start
        path = project.resolve(unit.path, include) if at > first_brace else None
        if not path or path in _in_progress or not unit.is_free(at):
            continue
        if source.statements.count("{", 0, at) == source.statements.count("}", 0, at):
            continue
        if needs := _needs_of(unit, path):
            yield Change(Span(first_brace, first_brace), "", needs=needs)


def _needs_of(unit: Unit, path: str) -> list[str]:
    from porter.engine.file import port_unit

    inner = unit.project.source(path)
    if not inner:
        return []
    _in_progress.add(path)
    try:
        changes = port_unit(Unit(inner, unit.project, unit.settings)).changes
    finally:
        _in_progress.remove(path)
    return sorted({need for change in changes for need in change.needs})
