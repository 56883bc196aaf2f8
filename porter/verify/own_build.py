"""`porter verify --build`: the project's own build, and what it says as findings."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from porter.buildfiles.includes import MAKEFILE_NAMES
from porter.languages import C_FAMILY, is_header, is_support_header, language_of_path
from porter.project.discover import Tree
from porter.project.index import Project
from porter.settings import Settings
from porter.syntax.source import Source
from porter.verify import codes
from porter.verify.compiler import run_command
from porter.verify.diagnostics import Diagnostic, Location, read_errors
from porter.verify.findings import Problem, as_finding, problem_for
from porter.verify.trace import LATE_TEMPLATES, Trace, read_trace, tracing
from porter.verify.tree import Build, Verdict, project_of
from porter.verify.units import kernels_in

_TOP_FILES = (*MAKEFILE_NAMES, "CMakeLists.txt", "meson.build", "configure.ac", "setup.py")
_ENTERED = re.compile(r"(?m)^\S+: Entering directory [`'](.*)'$")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_TELLING = re.compile(r"(?i)error|not found|no such file|no rule|: \*\*\* ")
_LONGEST_EXCERPT = 400


def verify_build(
    tree: Tree,
    start: Path,
    settings: Settings,
    command: str,
    choices: dict[str, str],
    timeout: float | None,
) -> Verdict:
    """The command runs in `start`, with `choices` in its environment."""
    project = project_of(tree, settings)
    with TemporaryDirectory(prefix="porter-verify-") as folder:
        switch = {"USE_HIP": "1"} if settings.keep_cuda else {}
        environment = {"LC_MESSAGES": "C", **switch, **choices, **tracing(Path(folder))}
        output, failure = run_command(command, start, environment, timeout)
        trace = read_trace(Path(folder))
    output = _COLOUR.sub("", output)
    # A build that succeeds may still print errors, from its probes of the compiler.
    errors = read_errors(output) if failure else []
    folders = [start.resolve(), *map(Path, _ENTERED.findall(output)), *trace.folders]
    errors = [_placed(error, list(dict.fromkeys(folders)), tree) for error in errors]
    sources = [path for path in tree.selected if language_of_path(path) in C_FAMILY]
    top = next((name for name in _TOP_FILES if name in project.paths), "")
    problems = [
        problem_for(e, [top, *sources], project, tree.root, settings.keep_cuda) for e in errors
    ]
    if failure and not problems:
        said = _excerpt(output) if failure.startswith("ended") else "."
        problems = [Problem(top, 0, codes.BUILD_FAILED, f"The build {failure}{said}")]
    units = [path for path in sources if _real(tree, path) in trace.units]
    missed = list(_missed_kernels(tree, project, trace, sources))
    if not any(error.place for error in errors):  # Else it stopped before it came to them.
        problems += (_never_compiled(source, trace, bool(failure)) for source in missed)
    named = {Path(os.path.realpath(p.file)) for error in errors for p in error.places}
    failed = {path: command for path in units if _real(tree, path) in named}
    own = {_real(tree, path): path for path in units}
    problems += (_read_late(unit, own.get(unit), top) for unit in trace.retried - named)
    findings = {
        as_finding(problem, project.source(problem.path) or Source(problem.path or ".", ""))
        for problem in problems
    }
    build = Build(failure, output, trace.targets, len(trace.units), len(missed))
    return Verdict(units, failed, sorted(findings), build=build)


def _real(tree: Tree, path: str) -> Path:
    return Path(os.path.realpath(tree.root / path))


def _placed(error: Diagnostic, folders: list[Path], tree: Tree) -> Diagnostic:
    """With whole paths. A compiler names files from a folder that it does not tell."""

    def whole(place: Location) -> Location:
        found = filter(os.path.isfile, (folder / place.file for folder in folders))
        tail = "/" + re.sub(r"^(?:\.\.?/)+", "", place.file)
        alike = (tree.root / path for path in tree.selected if f"/{path}".endswith(tail))
        return place._replace(file=str(next(found, None) or next(alike, place.file)))

    uses, notes, includes = ([*map(whole, at)] for at in (error.uses, error.notes, error.includes))
    place = error.place and whole(error.place)
    return error._replace(place=place, uses=uses, notes=notes, includes=includes)


def _excerpt(output: str) -> str:
    lines = [line for line in output.splitlines() if line.strip()]
    first = next((at for at, line in enumerate(lines) if _TELLING.search(line)), -1)
    said = " ".join(" ".join(lines[first:][:3]).split())[:_LONGEST_EXCERPT].rstrip(".")
    return f": {said}. -v prints all that it said." if said else ", and said nothing."


def _missed_kernels(
    tree: Tree, project: Project, trace: Trace, sources: list[str]
) -> Iterator[Source]:
    """A copy that the build made, such as PyTorch's `.hip` twin, counts for its original."""
    own = {_real(tree, path) for path in sources}
    copies = {_stem(unit.name) for unit in trace.units if unit not in own or unit.suffix == ".hip"}
    for path in sources:
        real = _real(tree, path)
        if is_header(path) or is_support_header(path) or "CMakeFiles/" in path:
            continue
        if real in trace.units or real in trace.included or _stem(real.name) in copies:
            continue
        if (source := project.source(path)) and (kernels_in(source) or source.launches.whole):
            yield source


def _stem(name: str) -> str:
    return posixpath.basename(name).partition(".")[0].replace("cuda", "hip").removesuffix("_hip")


def _never_compiled(source: Source, trace: Trace, has_failed: bool) -> Problem:
    message = "the build never gave this file's kernels to the HIP compiler"
    if has_failed:
        message += ", up to where it stopped"
    elif not trace.units:
        message += "; if it was up to date, clean it and verify again"
    first = next(iter(kernels_in(source)), None)
    return Problem(source.path, first.start if first else 0, codes.KERNELS_NOT_COMPILED, message)


def _read_late(unit: Path, path: str | None, top: str) -> Problem:
    """A unit with no `path` in the tree is one that the build made."""
    message = (
        f"{'this file' if path else unit.name} compiled only with {LATE_TEMPLATES}, so its"
        " templates may pick other overloads than under nvcc. Verify without --build to see the"
        " error, and mend it"
    )
    return Problem(path or top, 0, codes.TEMPLATES_READ_LATE, message)
