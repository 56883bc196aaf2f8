"""Which of a project's C++ and CUDA files PyTorch's extension builder compiles.

Scripts compute their lists of sources, so this goes by signs in their text, without parsing it.
"""

import posixpath
import re
from typing import NamedTuple

from porter.caches import per_project, per_unit
from porter.languages import C_FAMILY, is_header, is_support_header, language_of_path
from porter.project.file_sets import FileSet
from porter.project.index import Project
from porter.syntax.source import Source
from porter.unit import Unit

_HEADER_FOLDERS = ("torch/", "ATen/", "c10/", "THC/")
_LOADS = re.compile(r"(?<![\w.])load\s*\(|(?:cpp_extension|jit)\.load\b|\bload as \w|_jit_compile")
_SOURCE_NAME = re.compile(r"""([\w./*{}+-]*)\.(cu|cpp|cc|cxx|c)["']""")
_LISTS_FILES = re.compile(r"glob\b|listdir|iterdir|os\.walk")


class Script(NamedTuple):
    """A Python file that hands sources to PyTorch, itself or through another.

    `names` are the paths that it spells out. With `finds_sources` it works out others.
    """

    path: str
    names: frozenset[str]
    finds_sources: bool
    at_run_time: bool

    @property
    def folder(self) -> str:
        return self.path[: self.path.rfind("/") + 1]


@per_unit
def is_built_by_pytorch(unit: Unit) -> bool:
    """Whether the file is a source of a PyTorch extension, or is included by one."""
    return bool(builders_of(unit))


@per_unit
def builders_of(unit: Unit) -> list[Script]:
    """The scripts that have the file compiled."""
    if unit.embedded or not scripts(unit.project):
        return []
    holders = unit.files.itself | unit.files.includers
    return [s for s in scripts(unit.project) if sources_of(unit.project, s) & holders]


@per_project
def scripts(project: Project) -> list[Script]:
    paths = sorted(path for path in project.paths if language_of_path(path) == "python")
    texts = {
        path: data.decode("utf-8", "replace")
        for path in paths
        if (data := project.read(path)) and (b"cpp_extension" in data or b".cu" in data)
    }
    direct = {path: text for path, text in texts.items() if _calls_builder(text)}
    found = [_script(path, text, "CUDAExtension" not in text) for path, text in direct.items()]
    wrappers = {_module_name(script.path) for script in found if script.at_run_time}
    for path, text in texts.items() if direct else ():
        if path not in direct and any(name in text for name in (*wrappers, "extra_cuda_cflags")):
            script = _script(path, text, at_run_time=True)
            found += [script._replace(finds_sources=False)] if script.names else []
    return found


def _calls_builder(text: str) -> bool:
    return "cpp_extension" in text and ("CUDAExtension" in text or bool(_LOADS.search(text)))


def _module_name(path: str) -> str:
    return posixpath.basename(path.removesuffix("/__init__.py")).removesuffix(".py")


def _script(path: str, text: str, at_run_time: bool) -> Script:
    written = {f"{stem}.{suffix}" for stem, suffix in _SOURCE_NAME.findall(text)}
    names = {name for name in written if not re.search(r"[*{]|(?:^|/)\.\w+$", name)}
    finds_sources = not names or names != written or bool(_LISTS_FILES.search(text))
    return Script(path, frozenset(names), finds_sources, at_run_time)


@per_project
def sources_of(project: Project, script: Script) -> FileSet:
    """The units that the script has compiled."""
    paths = {path for name in script.names for path in _named(project, script, name)}
    named = _files(project, paths)
    if not script.finds_sources:
        return named
    units = [path for same in _units(project).values() for path in same]
    below = _files(project, {path for path in units if path.startswith(script.folder)})
    # A script beside no source, such as `pkg/backend.py`, looks further afield.
    likely = below or _files(project, set(units))
    return named | (likely - likely.where(_is_program))


def _named(project: Project, script: Script, name: str) -> list[str]:
    tail = "/" + re.sub(r"^(?:\.{0,2}/)+", "", name)
    same = _units(project).get(posixpath.basename(name), [])
    matches = [path for path in same if f"/{path}".endswith(tail)]
    return [path for path in matches if path.startswith(script.folder)] or matches


@per_project
def _units(project: Project) -> dict[str, list[str]]:
    """The project's translation units, by their file names."""
    found: dict[str, list[str]] = {}
    for path in sorted(project.paths):
        if language_of_path(path) in C_FAMILY and not (is_header(path) or is_support_header(path)):
            found.setdefault(posixpath.basename(path), []).append(path)
    return found


def _files(project: Project, paths: set[str]) -> FileSet:
    return FileSet(project, sum(map(project.bit, paths)))


def _is_program(source: Source) -> bool:
    """A test or a benchmark beside the extension's sources, which another build compiles."""
    return any(source.follows(at.start, "int") for at in source.occurrences("main"))


def is_pytorch_header(header: str) -> bool:
    return header.startswith(_HEADER_FOLDERS)
