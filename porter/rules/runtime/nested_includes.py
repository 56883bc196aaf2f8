"""Files that are included inside a namespace, a class or a function.

In `namespace a { #include "x.inl" }`, an include that the port adds to x.inl would land inside the
namespace. So the outer file includes the same header first, and the inner include does nothing.
"""

from collections.abc import Callable, Iterator

from porter.caches import per_project
from porter.model import Outcome, Span, requirement
from porter.project.index import Project
from porter.rules import rule
from porter.settings import Settings
from porter.unit import NestedPort, Unit


@rule(languages=("cuda", "cpp"))
def nested_includes(unit: Unit) -> Iterator[Outcome]:
    if not unit.port_nested:
        return
    pending, needs = list(_nested_paths(unit)), set()
    seen = {unit.path, *pending}
    for path in pending:
        own, inner = _ported(unit.project, path, unit.settings, unit.port_nested)
        needs |= own
        pending += inner - seen
        seen |= inner
    if needs:
        first_brace = unit.source.code.find("{")
        yield requirement(Span(first_brace, first_brace), *sorted(needs))


def _nested_paths(unit: Unit) -> Iterator[str]:
    source, code = unit.source, unit.source.code_without_directives
    depth = counted = 0
    for include in source.includes:
        at = include.span.start
        depth += code.count("{", counted, at) - code.count("}", counted, at)
        counted = at
        if depth and not unit.is_frozen(at) and (path := unit.project.resolve(unit.path, include)):
            yield path


@per_project
def _ported(
    project: Project, path: str, settings: Settings, port: Callable[[Unit], NestedPort]
) -> tuple[set[str], set[str]]:
    """What the file's own changes need, and the files that are nested in it."""
    source = project.source(path)
    if not source:
        return set(), set()
    unit = Unit(source, project, settings)
    needs = {need for change in port(unit).changes for need in change.needs}
    return needs, set(_nested_paths(unit))
