"""Sets of a project's files, and questions about them that cost the same however large they are.

In a deep library each file sees hundreds of others, so a loop over them for each name would take
quadratic time. Here each file is asked each question once, and the answers are kept as bits.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from functools import cached_property
from typing import TypeVar, TypeVarTuple

from porter.caches import per_project
from porter.project.index import Project
from porter.syntax.source import Source

T = TypeVar("T")
Answer = TypeVar("Answer", bound=Hashable)
Key = TypeVar("Key", bound=Hashable)
Arguments = TypeVarTuple("Arguments")

# So few are searched faster than they are indexed.
_FEW = 24


class _Index:
    """For each answer, the files that gave it."""

    def __init__(self) -> None:
        self.asked = 0
        self.files: dict[Hashable, int] = {}


@per_project
def _index(project: Project, *question: Hashable) -> _Index:
    return _Index()


def _names(source: Source) -> Iterable[str]:
    return source.names


def _headers(source: Source) -> Iterable[str]:
    return [include.header for include in source.includes]


class FileSet:
    """Files come in a fixed order, each before those that it includes.

    A question is a module-level function, since its answers are kept under it. They may rest on
    any file of the project, but not on the file that is being ported.
    """

    def __init__(self, project: Project, bits: int = 0) -> None:
        self.project, self.bits = project, bits

    def __bool__(self) -> bool:
        return bool(self.bits)

    def __len__(self) -> int:
        return self.bits.bit_count()

    def __contains__(self, path: str) -> bool:
        return bool(self.bits & self.project.bit(path))

    def __or__(self, other: "FileSet") -> "FileSet":
        return FileSet(self.project, self.bits | other.bits)

    def __and__(self, other: "FileSet") -> "FileSet":
        return FileSet(self.project, self.bits & other.bits)

    def __sub__(self, other: "FileSet") -> "FileSet":
        return FileSet(self.project, self.bits & ~other.bits)

    def __iter__(self) -> Iterator[Source]:
        return iter(self._sources)

    @cached_property
    def paths(self) -> list[str]:
        paths = self.project.paths_of(self.bits)
        return sorted(paths, key=self.project.rank) if len(paths) > 1 else paths

    @cached_property
    def _sources(self) -> list[Source]:
        return [source for source in map(self.project.source, self.paths) if source]

    @cached_property
    def _is_small(self) -> bool:
        return len(self) <= _FEW

    def holding(self, *names: str) -> "FileSet":
        """Those whose code has one of the words."""
        if self._is_small:
            return self._of(source for source in self if not source.names.isdisjoint(names))
        return self.listing(_names, *names)

    def including(self, *headers: str) -> "FileSet":
        """Those that include one of the headers directly, by that name."""
        return self.listing(_headers, *headers)

    def listing(self, keys_of: Callable[[Source], Iterable[str]], *keys: str) -> "FileSet":
        """Those for which `keys_of` gives one of the keys."""
        files = self._indexed(self._on_sources(keys_of), keys_of)
        bits = 0
        for key in keys:
            bits |= files.get(key, 0)
        return FileSet(self.project, bits & self.bits)

    def listed(self, keys_of: Callable[[Source], Set[str]], keys: Set[str]) -> set[str]:
        """Those of the keys that `keys_of` gives for one of the files."""
        if self._is_small:
            return {key for source in self._sources for key in keys_of(source) & keys}
        files = self._indexed(self._on_sources(keys_of), keys_of)
        return {key for key in keys if files.get(key, 0) & self.bits}

    def where(
        self, test: Callable[[Source, *Arguments], object], *arguments: *Arguments
    ) -> "FileSet":
        ask = self._on_sources(lambda source: [bool(test(source, *arguments))])
        return FileSet(self.project, self._indexed(ask, test, *arguments).get(True, 0) & self.bits)

    def all_pass(
        self, test: Callable[[Source, *Arguments], object], *arguments: *Arguments
    ) -> bool:
        """Asks no more files than it must."""
        index = _index(self.project, test, *arguments)
        while not index.files.get(False, 0) & self.bits:
            unasked = self.bits & ~index.asked
            if not unasked:
                return True
            FileSet(self.project, unasked & -unasked).where(test, *arguments)
        return False

    def where_path(self, test: Callable[[str], object]) -> "FileSet":
        """As `where`, without reading the files."""
        files = self._indexed(lambda path: [bool(test(path))], test)
        return FileSet(self.project, files.get(True, 0) & self.bits)

    def by_answer(
        self, question: Callable[[Source, *Arguments], Answer], *arguments: *Arguments
    ) -> Iterator[tuple[Answer, "FileSet"]]:
        """Each answer that is given, in no order, with the files that give it."""
        ask = self._on_sources(lambda source: [question(source, *arguments)])
        for answer, bits in list(self._indexed(ask, question, *arguments).items()):
            if bits & self.bits:
                yield answer, FileSet(self.project, bits & self.bits)  # type: ignore[misc]

    def has_any(self, test: Callable[[Source, str], object], name: str) -> bool:
        """Whether one of the files that hold `name` passes the test."""
        if self._is_small:
            return any(name in source.names and test(source, name) for source in self._sources)
        return bool(self.holding(name).where(test, name))

    def gather(self, find: Callable[[Source, str], Iterable[T]], name: str) -> list[T]:
        """All that `find` gives in the files that hold `name`."""
        files = self if self._is_small else self.holding(name).where(find, name)
        sources = files._sources
        return [item for source in sources if name in source.names for item in find(source, name)]

    def gather_under(
        self, find: Callable[[Source, str], Mapping[Key, Iterable[T]]], name: str, key: Key
    ) -> list[T]:
        """As `gather`, of what `find` keeps under one key."""
        files = self
        if not self._is_small:
            files = self.holding(name)
            index = files._indexed(self._on_sources(lambda s: find(s, name)), find, name, "keys")
            files = FileSet(self.project, files.bits & index.get(key, 0))
        sources = (source for source in files._sources if name in source.names)
        return [item for source in sources for item in find(source, name).get(key, ())]

    def _of(self, sources: Iterable[Source]) -> "FileSet":
        return FileSet(self.project, sum(self.project.bit(source.path) for source in sources))

    def _on_sources(
        self, ask: Callable[[Source], Iterable[Hashable]]
    ) -> Callable[[str], Iterable[Hashable]]:
        return lambda path: ask(source) if (source := self.project.source(path)) else ()

    def _indexed(
        self, ask: Callable[[str], Iterable[Hashable]], *question: object
    ) -> dict[Hashable, int]:
        index = _index(self.project, *question)
        files = index.files
        for path in self.project.paths_of(self.bits & ~index.asked):
            bit = self.project.bit(path)
            for answer in ask(path):
                files[answer] = files[answer] | bit if answer in files else bit
            index.asked |= bit
        return files
