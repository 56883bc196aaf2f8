"""Which files a host compiler gets, and not nvcc."""

from porter.languages import is_header, language_of_path
from porter.unit import Unit


def host_language(unit: Unit, path: str) -> str | None:
    source = unit.project.source(path)
    if is_header(path) or language_of_path(path) != "cpp" or unit.project.includers(path):
        return None
    if source and not source.names.isdisjoint(("__global__", "__device__")):
        return None
    return "c" if path.endswith(".c") else "c++"
