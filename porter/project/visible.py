"""What one file can see: itself, what it includes, and the files that it is included into."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

from porter.caches import per_project, per_source
from porter.languages import is_support_header, language_of_path
from porter.project.file_sets import FileSet
from porter.project.index import Project
from porter.syntax.directives import Macro
from porter.syntax.source import Source

T = TypeVar("T")

# A header that hundreds of programs share does not depend on what each of them declares.
MOST_INCLUDERS = 12


class VisibleFiles:
    """Support headers are left out, so that a second port sees what the first one saw."""

    def __init__(self, source: Source, project: Project) -> None:
        self.source, self.project = source, project
        self._macros: dict[str, list[Macro]] = {}

    @cached_property
    def itself(self) -> FileSet:
        return FileSet(self.project, self.project.bit(self.source.path))

    @cached_property
    def visible(self) -> FileSet:
        """The file, and the project's files that it includes, directly or not."""
        return self.itself | seen_from(self.project, [self.source.path])

    @cached_property
    def includers(self) -> FileSet:
        """The files that include this one, directly or not."""
        return FileSet(self.project, self.project.above.of(self.source.path)) - self.itself

    @cached_property
    def context(self) -> FileSet:
        """The nearest includers and all else that they include: what a header may rely on."""
        nearest = nearest_includers(self.project, self.source.path)
        return seen_from(self.project, nearest) - self.visible

    @cached_property
    def around(self) -> FileSet:
        """The visible files and the context."""
        return self.visible | self.context

    @cached_property
    def family(self) -> FileSet:
        """Every file of every unit that holds this one."""
        return own_files(self.project, self.project.together.of(self.source.path))

    @cached_property
    def compiled_by_nvcc(self) -> bool:
        """Whether the file has a CUDA suffix, or is included by one that has."""
        return has_cuda_suffix(self.source.path) or bool(self.includers.where_path(has_cuda_suffix))

    def mentioning(self, *names: str) -> FileSet:
        """The files `around` that hold one of the words."""
        return self.around.holding(*names)

    def gather(self, find: Callable[[Source, str], Iterable[T]], name: str) -> list[T]:
        """All that `find` gives in the visible files that hold `name`; else in the context."""
        return self.visible.gather(find, name) or self.context.gather(find, name)

    def macros(self, name: str) -> list[Macro]:
        """The project's definitions of a macro, from every `#if` branch. Repeats count once."""
        if name not in self._macros:
            found = _macros(self.visible, name) or _macros(self.context, name)
            self._macros[name] = sorted(found, key=_form) if len(found) > 1 else found
        return self._macros[name]


def _macros(files: FileSet, name: str) -> list[Macro]:
    if not files.has_any(_defines, name):
        return []
    found = files.holding(name).one_of_each(_forms_in, name).gather(_macros_in, name)
    return list({_form(macro): macro for macro in found}.values())


def _defines(source: Source, name: str) -> bool:
    return name in source.macros


@per_source
def _macros_in(source: Source, name: str) -> list[Macro]:
    return list({_form(macro): macro for macro in source.macros.get(name, ())}.values())


def _forms_in(source: Source, name: str) -> frozenset[str]:
    return frozenset(map(_form, _macros_in(source, name)))


def _form(macro: Macro) -> str:
    return f"{macro.parameters} {''.join(macro.text.split())}"


def has_cuda_suffix(path: str) -> bool:
    return language_of_path(path) == "cuda"


def seen_from(project: Project, paths: Iterable[str]) -> FileSet:
    """The files, and all that they include."""
    bits = 0
    for path in paths:
        bits |= project.below.of(path)
    return own_files(project, bits)


def own_files(project: Project, bits: int) -> FileSet:
    files = FileSet(project, bits)
    return files - files.where_path(is_support_header)


@per_project
def nearest_includers(project: Project, path: str) -> list[str]:
    """The first `MOST_INCLUDERS` files that include `path`, direct ones first."""
    found = [path]
    for current in found:
        for includer in project.includers(current)[: MOST_INCLUDERS + 1]:
            if includer not in found and len(found) <= MOST_INCLUDERS:
                found.append(includer)
    return found[1:]
