"""Turning compilers' results into findings at the user's own lines, each said once."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from porter.engine.file import locate
from porter.languages import is_support_header
from porter.model import Finding, FindingKind, Span
from porter.project.index import Project
from porter.project.visible import VisibleFiles
from porter.syntax.source import Source
from porter.verify.advice import advice_for
from porter.verify.codes import COMPILE_ERROR, COMPILER_FAILED
from porter.verify.compiler import HOST, Result
from porter.verify.diagnostics import Diagnostic, Location, read_errors
from porter.verify.flags import SEPARATE_COMPILATION
from porter.verify.units import CompileUnit

_UNDEFINED_SYMBOL = re.compile(r"undefined (?:\w+ )?symbol: ")
_SYMBOL = re.compile(r"(?:symbol: |in (?:function )?'?)(?:[^(']*[ :])?(\w+)(?:[(<']|$)")
_WORD = re.compile(r"\w*")
_LONGEST_MESSAGE = 600


class Problem(NamedTuple):
    """`offset` counts characters of the file as it was compiled."""

    path: str
    offset: int
    code: FindingKind
    message: str


def problems_in(result: Result, project: Project, root: Path) -> list[Problem]:
    if not result.failure:
        return []
    unit = result.job.unit
    errors = read_errors(result.output)
    if not errors:
        said = next((line.strip() for line in result.output.splitlines() if line.strip()), "")
        message = f"The compiler {result.failure}" + (
            f": {said[:_LONGEST_MESSAGE]}" if said else ""
        )
        advice = "Run the command that -v prints to see why."
        return [Problem(unit.path, 0, COMPILER_FAILED, f"{message.rstrip('.')}. {advice}")]
    if SEPARATE_COMPILATION in unit.options:  # Another unit may define the symbol.
        errors = [error for error in errors if not _UNDEFINED_SYMBOL.match(error.message)]
    return [_problem(error, unit, project, root) for error in errors]


def _problem(error: Diagnostic, unit: CompileUnit, project: Project, root: Path) -> Problem:
    places = [*filter(None, [error.place]), *error.uses, *error.notes, *error.includes]
    own = next(_own_places(places, project, root), None)
    message = error.message[:_LONGEST_MESSAGE].rstrip(". ")
    if error.place and (not own or own[0] != error.place):
        message += f" (in {Path(error.place.file).name}:{error.place.line})"
    advice = advice_for(error.message, project.tables, bool(unit.shadow))
    if advice:
        message += f"{'' if message.endswith('?') else '.'} {advice}"
    if own:
        return Problem(own[1].path, _offset(own[1], own[0]), COMPILE_ERROR, message)
    return Problem(*_first_mention(error.message, unit.path, project), COMPILE_ERROR, message)


def _own_places(
    places: list[Location], project: Project, root: Path
) -> Iterator[tuple[Location, Source]]:
    for place in places:
        for file in (Path(os.path.abspath(place.file)), Path(os.path.realpath(place.file))):  # noqa: PTH100
            path = file.relative_to(root).as_posix() if file.is_relative_to(root) else ""
            is_own = path in project.paths and not is_support_header(path)
            if is_own and (source := project.source(path)):
                yield place, source


def _offset(source: Source, place: Location) -> int:
    starts = source.line_starts
    start = starts[min(max(place.line, 1), len(starts)) - 1]
    line = source.text_of(source.line_at(start))
    if line.isascii():
        return start + min(max(place.column - 1, 0), len(line.rstrip()))
    mark = len(source.encoding.encode("")) if start else 0  # a BOM stands on the first line only
    lengths = (len(source.encoding.encode(line[:count])) - mark for count in range(len(line)))
    return start + next((at for at, size in enumerate(lengths) if size >= place.column - 1), 0)


def _first_mention(message: str, unit: str, project: Project) -> tuple[str, int]:
    """The linker and the code generator name a symbol rather than a line."""
    symbol, source = _SYMBOL.search(message), project.source(unit)
    if symbol and source:
        for visible in VisibleFiles(source, project).visible:
            if not is_support_header(visible.path) and (places := visible.occurrences(symbol[1])):
                return visible.path, places[0].start
    return unit, 0


def without_repeats(
    found: Iterable[tuple[str, Problem]], targets: Sequence[str]
) -> Iterator[Problem]:
    """One problem for each place, which names its targets if others are free of it."""
    places: dict[object, tuple[Problem, set[str]]] = {}
    for side, problem in found:
        # Whatever has no line of its own stands at the top of its unit.
        key = problem[:2] if problem.offset else problem
        places.setdefault(key, (problem, set()))[1].add(side)
    for problem, sides in places.values():
        if HOST not in sides and len(sides) < len(targets):
            names = ", ".join(target for target in targets if target in sides)
            problem = problem._replace(message=f"for {names} only: {problem.message}")
        yield problem


def as_finding(problem: Problem, source: Source) -> Finding:
    word = _WORD.match(source.text, problem.offset)
    span = Span(problem.offset, word.end() if word else problem.offset)
    return locate(source, problem.code.at(span, problem.message))
