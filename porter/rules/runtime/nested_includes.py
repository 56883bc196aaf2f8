"""Files that are included inside a namespace, a class or a function.

In `namespace a { #include "x.inl" }`, an include that the port adds to x.inl would land inside the
namespace. So the outer file includes the same header first, and the inner include does nothing.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

from porter.caches import per_project
from porter.model import Outcome, Span, requirement
from porter.project.file_sets import FileSet
from porter.project.index import Project
from porter.project.reach import Reach
from porter.rules import rule
from porter.settings import Settings
from porter.syntax.source import Source
from porter.unit import NestedPort, Unit

_Port = Callable[[Unit], NestedPort]


class _Inner(NamedTuple):
    """What a file's own changes need, and the files that are nested in it."""

    needs: frozenset[str]
    nested: list[str]


@rule(languages=("cuda", "cpp"))
def nested_includes(unit: Unit) -> Iterator[Outcome]:
    paths = list(_nested_paths(unit))
    if not unit.port_nested or not paths:
        return
    nested = _nested(unit.project, unit.settings, unit.port_nested)
    files = FileSet(unit.project, reduce(or_, map(nested.of, paths)))
    answers = files.by_answer(_needs, unit.project, unit.settings, unit.port_nested)
    needs = {need for each, _ in answers for need in each}
    if needs:
        first_brace = unit.source.code.find("{")
        yield requirement(Span(first_brace, first_brace), *sorted(needs))


def _nested_paths(unit: Unit) -> Iterator[str]:
    source = unit.source
    if not source.includes or source.code.find("{", 0, source.includes[-1].span.start) < 0:
        return
    code, depth, counted = source.code_without_directives, 0, 0
    for include in source.includes:
        at = include.span.start
        depth += code.count("{", counted, at) - code.count("}", counted, at)
        counted = at
        if depth and not unit.is_frozen(at) and (path := unit.project.resolve(unit.path, include)):
            yield path


@per_project
def _nested(project: Project, settings: Settings, port: _Port) -> Reach:
    return Reach(project.bit, lambda path: _ported(project, path, settings, port).nested)


def _needs(source: Source, project: Project, settings: Settings, port: _Port) -> frozenset[str]:
    return _ported(project, source.path, settings, port).needs


@per_project
def _ported(project: Project, path: str, settings: Settings, port: _Port) -> _Inner:
    source = project.source(path)
    if not source:
        return _Inner(frozenset(), [])
    unit = Unit(source, project, settings)
    needs = frozenset(need for change in port(unit).changes for need in change.needs)
    return _Inner(needs, list(_nested_paths(unit)))
