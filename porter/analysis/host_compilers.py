"""Which files a host compiler gets, and not nvcc."""

from porter.languages import is_header, language_of_path
from porter.project.file_sets import FileSet
from porter.project.index import Project
from porter.syntax.source import Source
from porter.unit import Unit


def host_units(unit: Unit, language: str) -> FileSet:
    """Those in `c` or `c++` that hold the file."""
    files = unit.files
    units = (files.itself | files.includers).where_path(is_host_source)
    return units.where(_is_compiled_as, unit.project, language)


def reaches_host_compiler(unit: Unit) -> bool:
    return bool((unit.files.itself | unit.files.includers).where_path(is_host_source))


def is_host_source(path: str) -> bool:
    return language_of_path(path) == "cpp" and not is_header(path)


def _is_compiled_as(source: Source, project: Project, language: str) -> bool:
    if project.includers(source.path) or not source.names.isdisjoint(("__global__", "__device__")):
        return False
    return source.path.endswith(".c") == (language == "c")
