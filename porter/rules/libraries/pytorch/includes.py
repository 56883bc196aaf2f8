"""PyTorch translates the file behind an include only if the line has `#include` and one space.

It writes each translation to a new file, and those from a folder named `cuda` to one named `hip`.
"""

import posixpath
from collections.abc import Iterator

from porter.analysis.pytorch import includes_gpu_header, is_built_by_pytorch, is_gpu_header
from porter.caches import per_project
from porter.model import Change, Outcome, Span, insertion, replace
from porter.project.file_sets import FileSet
from porter.project.index import Project
from porter.project.visible import seen_from
from porter.rules import rule
from porter.semantic.detection import DEVICE_WORDS
from porter.syntax.directives import Include
from porter.syntax.source import Source
from porter.unit import Unit

_AS_PYTORCH_EXPECTS = "#include "
_TRANSLATED_SUFFIXES = (".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".hpp", ".in")


@rule("include", languages=("cuda", "cpp"))
def spaced_includes(unit: Unit) -> Iterator[Outcome]:
    if not (unit.embedded or is_built_by_pytorch(unit)):
        return
    for include in unit.source.includes:
        start = Span(include.span.start, include.written.start)
        written = unit.source.text_of(start)
        if written == _AS_PYTORCH_EXPECTS:
            if _is_lost_in_translation(unit, include):
                yield _hidden(unit, include)
        elif "".join(written.split()) == "#include" and _needs_translation(unit, include):
            reason = "PyTorch translates an include for ROCm only if it is spaced like this."
            yield replace(start, _AS_PYTORCH_EXPECTS, reason).for_both()


def _needs_translation(unit: Unit, include: Include) -> bool:
    own = unit.project.resolve(unit.path, include)
    if not own:
        # c10's headers are translated by name, however the line is spaced.
        return is_gpu_header(include.header) and not include.header.startswith("c10/")
    reached = seen_from(unit.project, [own])
    if reached.where(includes_gpu_header):
        return True
    if not own.endswith(_TRANSLATED_SUFFIXES) or _is_of_library(unit.project, own):
        return False
    if _moves(own) or _moves(unit.path):  # and would be missed from the other's new place
        return True
    # Beside its translation, the original would define everything a second time.
    twice = reached.where(_is_included_twice, unit.project)
    return bool(twice.where_path(_moves) or twice.where(_has_gpu_code, unit.project))


def _is_lost_in_translation(unit: Unit, include: Include) -> bool:
    """A library's headers would move without their `.inl` files. It needs no translation."""
    project = unit.project
    own = project.resolve(unit.path, include)
    if not own or not _moves(own) or not _is_of_library(project, own):
        return False
    if _is_of_library(project, unit.path) or not include.angled:
        return False
    library = next(folder for folder in _libraries(project) if own.startswith(folder))
    return not _library_files(project, library).where(includes_gpu_header)


def _hidden(unit: Unit, include: Include) -> Change:
    edits = [insertion(include.span.start + 1, " ")]
    if not unit.source.text_of(Span(include.written.end, include.span.end)).strip():
        edits.append(insertion(include.written.end, "  // spaced, so PyTorch's hipify skips it"))
    reason = "PyTorch would copy this library's headers for ROCm, but not all that they include."
    return Change(include.written, reason, edits).for_both()


def _moves(path: str) -> bool:
    folder = posixpath.dirname(path)
    return "cuda" in folder or "CUDA" in folder


def _has_gpu_code(source: Source, project: Project) -> bool:
    names = source.names_starting("cu", "CU")
    return not (project.tables.name_set.isdisjoint(names) and DEVICE_WORDS.isdisjoint(source.names))


def _is_included_twice(source: Source, project: Project) -> bool:
    return len(project.includers(source.path)) > 1


def _is_of_library(project: Project, path: str) -> bool:
    return path.startswith(_libraries(project))


@per_project
def _libraries(project: Project) -> tuple[str, ...]:
    """Folders that are included as `<folder/name>`, and hold files that PyTorch never copies."""
    folders = set()
    for path, includers in project.mentions.items():
        lines = (line for each in includers for line in project.includes_of(each, path))
        for header in {line.header for line in lines if line.angled and "/" in line.header}:
            if path.endswith(header):
                folders.add(path.removesuffix(header.partition("/")[2]))
    included = [path for path in project.mentions if not path.endswith(_TRANSLATED_SUFFIXES)]
    return tuple(sorted(f for f in folders if any(path.startswith(f) for path in included)))


@per_project
def _library_files(project: Project, folder: str) -> FileSet:
    return seen_from(project, [path for path in project.mentions if path.startswith(folder)])
