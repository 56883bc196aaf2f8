"""The project's device functions and macros that stand for a barrier, a lock or a poll."""

import re
from collections.abc import Iterable, Iterator

from porter.analysis.guards.conditions import is_for_emulation_mode
from porter.caches import per_project, per_source
from porter.model import Span
from porter.project.index import Project
from porter.project.visible import VisibleFiles
from porter.syntax.source import Source
from porter.unit import Unit

BARRIERS = ("__syncthreads", "__syncthreads_and", "__syncthreads_or", "__syncthreads_count")
POLL = re.compile(r"\batomic(?:Add|Or)\w*\([^;]*?,0[uUlL]*\)|\b__ldcv\(|[.>]load\(|\bvolatile")

_ATTEMPT = re.compile(r"atomic(?:CAS\w*\([^;]*,-?\d+\w*|Exch\w*\([^;]*),-?\d+\w*\)")
_ONE_STEP = re.compile(r"\{?(?:[^;{}]*=[^;{}]*;)?(?:return[^;{}]*;\}|[^;{}]*)")
_WAIT_WORDS = ("atomicCAS", "atomicExch", "atomicAdd", "atomicOr", "__ldcv", "volatile")
_LONGEST_STEP = 300
_DEEPEST_CALL = 4


def _holders(source: Source, names: Iterable[str]) -> Iterator[tuple[str, Span, Span]]:
    """The name, the head and the body of each macro or helper function that uses a name."""
    for name in source.names.intersection(names):
        for at in source.occurrences(name):
            if macro := source.macro_at(at.start):
                if macro.body.holds(at) and not is_for_emulation_mode(source, at):
                    yield macro.name, Span(macro.body.start, macro.body.start), macro.body
            elif (function := source.function_at(at.start)) and function.body:
                head = Span(function.span.start, function.body.start)
                if function.name_span != at and "__global__" not in source.code_of(head):
                    yield function.name, head, function.body


def barrier_helpers(unit: Unit) -> frozenset[str]:
    """Those that the file names, and that lead to a block barrier."""
    visible, names = unit.files.visible, unit.source.names
    if not visible.holding(*BARRIERS):
        return frozenset()
    if not unit.files.mentioning(*BARRIERS).where(_barrier_helpers_in, unit.project, 1):
        return frozenset()
    found = visible.listed(names, _barrier_helpers_in, unit.project, _DEEPEST_CALL)
    return frozenset(found.difference(BARRIERS))


def _barrier_helpers_in(source: Source, project: Project, calls: int) -> set[str]:
    """The file's own that reach a barrier through at most so many calls, by what it sees."""
    return _helpers_within(project, source.path, calls)


@per_project
def _helpers_within(project: Project, path: str, calls: int) -> set[str]:
    source, reached = project.source(path), set(BARRIERS)
    if not source:
        return set()
    if calls > 1 and (files := VisibleFiles(source, project).around).holding(*BARRIERS):
        reached |= files.listed(source.names, _barrier_helpers_in, project, calls - 1)
    return {name for name, _, _ in _holders(source, reached)}


@per_source
def _single_steps(source: Source) -> dict[str, str]:
    """The helpers that only return one atomic or volatile access, with their compact code."""
    steps = {}
    for name, head, body in _holders(source, _WAIT_WORDS):
        if body.end - body.start < _LONGEST_STEP:
            code = "".join(source.code_of(body).split())
            if _ONE_STEP.fullmatch(code):
                steps[name] = source.code_of(head) + " " + code.replace("return", "return ")
    return steps


@per_source
def _locks(source: Source) -> set[str]:
    return {name for name, code in _single_steps(source).items() if _ATTEMPT.search(code)}


@per_source
def _polls(source: Source) -> set[str]:
    return {name for name, code in _single_steps(source).items() if POLL.search(code)}


def lock_helpers(unit: Unit) -> frozenset[str]:
    """Those that try once to swap a constant in."""
    return frozenset(unit.files.visible.listed(unit.source.names, _locks))


def poll_helpers(unit: Unit) -> frozenset[str]:
    """Those that read, once, what another thread writes."""
    return frozenset(unit.files.visible.listed(unit.source.names, _polls))
