"""Verifying a tree on disk, or a port that has not been written."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from porter.encoding import text_of
from porter.engine.pool import cores
from porter.engine.tree import Port, Progress
from porter.languages import language_of_path
from porter.model import Finding, Replacement
from porter.project.discover import Tree
from porter.project.index import Project
from porter.project.mode import has_device_code
from porter.settings import Settings
from porter.syntax.source import Source
from porter.tables import load_tables
from porter.verify.compiler import Job, Runner, jobs_for
from porter.verify.findings import Problem, as_finding, problems_in, without_repeats
from porter.verify.flags import SEPARATE_COMPILATION, read_options
from porter.verify.nvidia import Comparison, Versions, compare_ptx, find_nvcc
from porter.verify.units import CompileUnit, find_units


class Compilation(NamedTuple):
    """How to compile. `flags` go to the compiler as they are."""

    hipcc: Path
    flags: Sequence[str] = ()
    database: Path | None = None
    timeout: float | None = 900


class Verdict(NamedTuple):
    """`failed` holds one failing command for each unit that has any.

    `ptx` is there for a port that keeps CUDA, and not for a tree, which has no original.
    """

    units: list[str]
    failed: dict[str, Job]
    findings: list[Finding]
    ptx: Comparison | None = None


def verify_tree(
    tree: Tree, settings: Settings, how: Compilation, progress: Progress | None = None
) -> Verdict:
    return _verify(Port(tree, settings, []), how, progress)


def verify_port(port: Port, how: Compilation, progress: Progress | None = None) -> Verdict:
    """Findings refer to the original files. The port must hold its contents and replacements."""
    verdict = _verify(port, how, progress)
    if not port.settings.keep_cuda:
        return verdict
    if not (nvcc := find_nvcc()):
        return verdict._replace(ptx=Comparison(None))
    ported = {file.path: file.content or b"" for file in port.changed}
    with TemporaryDirectory(prefix="porter-verify-") as folder:
        workers, scratch = port.settings.jobs or cores(), Path(folder).resolve()
        unwritten = port.tree.in_memory  # standard input
        root = scratch / "input" if unwritten else port.tree.root
        versions = Versions(root, unwritten, unwritten | ported)
        units = _units_for_nvcc(port.tree, port.settings, how)
        ptx, findings = compare_ptx(nvcc, units, versions, scratch, workers, how.timeout)
    return verdict._replace(ptx=ptx, findings=sorted([*verdict.findings, *findings]))


def _units_for_nvcc(original: Tree, settings: Settings, how: Compilation) -> list[CompileUnit]:
    """With the options of the build files as they were, which hold nothing for AMD."""
    given = list(read_options(how.flags, Path.cwd()))
    folders = [option for option in given if option.name == "-I"]
    return [
        unit._replace(options=[*folders, *unit.options, *given])
        for unit in find_units(original, _project(original, settings), how.database)
        if language_of_path(unit.path) != "hip"
        and has_device_code(unit.path, text_of(original.read(unit.path)))
    ]


def _verify(port: Port, how: Compilation, progress: Progress | None) -> Verdict:
    with TemporaryDirectory(prefix="porter-verify-") as folder:
        scratch = Path(folder).resolve()
        tree = _as_ported(port, scratch)
        how = how._replace(flags=[*how.flags, *_overlay(tree, scratch)])
        units, failed, problems = _compile(tree, port.settings, how, scratch, progress)
    original = _project(port.tree, port.settings)
    edits = {file.path: file.replacements for file in port.files}
    findings = set()
    for problem in problems:
        source = original.source(problem.path) or Source(problem.path, "")
        offset = original_offset(problem.offset, source.text, edits.get(problem.path, ()))
        findings.add(as_finding(problem._replace(offset=offset), source))
    return Verdict(units, failed, sorted(findings))


def original_offset(offset: int, original: str, replacements: Sequence[Replacement]) -> int:
    """A place in new text maps to the same word in what it replaced, or else to its start."""
    shift = 0
    for start, end, text, _ in replacements:
        if offset < start + shift:
            break
        if offset < start + shift + len(text):
            word = re.match(r"\w+", text[offset - start - shift :])
            same = word and re.compile(rf"\b{word[0]}\b").search(original, start, end)
            return same.start() if same else start
        shift += len(text) - (end - start)
    return offset - shift


def _project(tree: Tree, settings: Settings) -> Project:
    paths = [*tree.selected, *tree.others, *tree.neighbours]
    return Project(paths, tree.read, load_tables(settings.maps))


def _as_ported(port: Port, scratch: Path) -> Tree:
    tree = port.tree
    contents = tree.in_memory | {file.path: file.content or b"" for file in port.changed}
    if tree.in_memory:  # Standard input has no place on disk, and the compiler needs one.
        tree = tree._replace(root=scratch)
        for path in tree.in_memory:
            (scratch / path).write_bytes(contents[path])
    created = [file.path for file in port.changed if file.created]
    return tree._replace(others=[*tree.others, *created], in_memory=contents)


def _overlay(tree: Tree, scratch: Path) -> list[str]:
    """Makes clang read the ported text in place of each changed file.

    Unlike a copy of the tree, this keeps includes that leave the tree working.
    """
    files = []
    for number, (path, content) in enumerate(tree.in_memory.items()):
        copy = scratch / f"{number}.ported"
        copy.write_bytes(content)
        files.append(
            {"type": "file", "name": str(tree.root / path), "external-contents": str(copy)}
        )
    description = {"version": 0, "use-external-names": False, "roots": files}
    overlay = scratch / "overlay.json"
    overlay.write_bytes(os.fsencode(json.dumps(description, ensure_ascii=False)))
    return [f"-ivfsoverlay{overlay}"] if files else []


def _compile(
    tree: Tree, settings: Settings, how: Compilation, scratch: Path, progress: Progress | None
) -> tuple[list[str], dict[str, Job], list[Problem]]:
    project = _project(tree, settings)
    units = find_units(tree, project, how.database)
    flags = [flag for flag in how.flags if flag != str(SEPARATE_COMPILATION)]
    if len(flags) < len(how.flags):
        units = [unit._replace(options=[*unit.options, SEPARATE_COMPILATION]) for unit in units]
    targets = [target.name for target in settings.targets]
    jobs = [job for unit in units for job in jobs_for(unit, tree.root, how.hipcc, targets, flags)]
    failed: dict[str, Job] = {}
    found: list[tuple[str, Problem]] = []
    done = set()
    for result in Runner(scratch, how.timeout).run_all(jobs, settings.jobs or cores()):
        job = result.job
        for problem in problems_in(result, project, tree.root):
            failed.setdefault(job.unit.path, job)
            found.append((job.side, problem))
        done.add(job.unit.path)
        if progress:
            progress(len(done), len(units))
    return [unit.path for unit in units], failed, list(without_repeats(found, targets))
