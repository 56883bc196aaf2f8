"""Sets of a project's files, and questions about them that cost the same however large they are.

In a deep library each file sees hundreds of others, so a loop over them for each name would take
quadratic time. Here each file is asked each question once, and the answers are kept as bits.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from typing import Any, TypeVar, TypeVarTuple

from porter.caches import per_project
from porter.project.index import Project
from porter.syntax.source import Source

T = TypeVar("T")
Answer = TypeVar("Answer", bound=Hashable)
Key = TypeVar("Key", bound=Hashable)
Arguments = TypeVarTuple("Arguments")

# Gives the answers under which one file is listed.
_Reading = Callable[..., Iterable[Hashable]]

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
        self._is_small = bits.bit_count() <= _FEW
        self._loaded: list[Source] | None = None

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

    @property
    def paths(self) -> list[str]:
        paths = self.project.paths_of(self.bits)
        return sorted(paths, key=self.project.rank) if len(paths) > 1 else paths

    @property
    def _sources(self) -> list[Source]:
        if self._loaded is None:
            self._loaded = [source for source in map(self.project.source, self.paths) if source]
        return self._loaded

    def without(self, path: str) -> "FileSet":
        return FileSet(self.project, self.bits & ~self.project.bit(path))

    def holding(self, *names: str) -> "FileSet":
        """Those whose code has one of the words."""
        if self._is_small:
            return self._of([each for each in self._sources if not each.names.isdisjoint(names)])
        return self.listing(_names, *names)

    def including(self, *headers: str) -> "FileSet":
        """Those that include one of the headers directly, by that name."""
        return self.listing(_headers, *headers)

    def listing(self, keys_of: Callable[[Source], Iterable[str]], *keys: str) -> "FileSet":
        """Those for which `keys_of` gives one of the keys."""
        files, bits = self._indexed(_keys, keys_of), 0
        for key in keys:
            bits |= files.get(key, 0)
        return FileSet(self.project, bits & self.bits)

    def listed(
        self,
        keys: Set[str],
        keys_of: Callable[[Source, *Arguments], Set[str]],
        *arguments: *Arguments,
    ) -> set[str]:
        """Those of the keys that `keys_of` gives for one of the files."""
        if self._is_small:
            return {key for source in self._sources for key in keys_of(source, *arguments) & keys}
        files = self._indexed(_keys, keys_of, *arguments)
        return {key for key in keys if files.get(key, 0) & self.bits}

    def where(
        self, test: Callable[[Source, *Arguments], object], *arguments: *Arguments
    ) -> "FileSet":
        files = self._indexed(_verdict, test, *arguments)
        return FileSet(self.project, files.get(True, 0) & self.bits)

    def all_pass(
        self, test: Callable[[Source, *Arguments], object], *arguments: *Arguments
    ) -> bool:
        """Asks no more files than it must."""
        index = _index(self.project, _verdict, test, *arguments)
        while not index.files.get(False, 0) & self.bits:
            unasked = self.bits & ~index.asked
            if not unasked:
                return True
            FileSet(self.project, unasked & -unasked).where(test, *arguments)
        return False

    def where_path(self, test: Callable[[str], object]) -> "FileSet":
        """As `where`, without reading the files."""
        files = self._indexed(_verdict_on_path, test)
        return FileSet(self.project, files.get(True, 0) & self.bits)

    def by_answer(
        self, question: Callable[[Source, *Arguments], Answer], *arguments: *Arguments
    ) -> Iterator[tuple[Answer, "FileSet"]]:
        """Each answer that is given, in no order, with the files that give it."""
        for answer, bits in list(self._indexed(_answer, question, *arguments).items()):
            if bits & self.bits:
                yield answer, FileSet(self.project, bits & self.bits)  # type: ignore[misc]

    def has_any(self, test: Callable[[Source, str], object], name: str) -> bool:
        """Whether one of the files that hold `name` passes the test."""
        if self._is_small:
            return any(name in source.names and test(source, name) for source in self._sources)
        return bool(self._answering(test, name))

    def gather(self, find: Callable[[Source, str], Iterable[T]], name: str) -> list[T]:
        """All that `find` gives in the files that hold `name`."""
        files = self if self._is_small else self._answering(find, name)
        sources = files._sources
        return [item for source in sources if name in source.names for item in find(source, name)]

    def under(
        self, find: Callable[[Source, str], Mapping[Key, object]], name: str, key: Key
    ) -> "FileSet":
        """Those that hold `name`, and for which `find` has something under the key."""
        if self._is_small:
            return self._of([s for s in self._sources if name in s.names and key in find(s, name)])
        holders = self.listing(_names, name)
        return FileSet(self.project, holders.bits & holders._indexed(_keys, find, name).get(key, 0))

    def gather_under(
        self, find: Callable[[Source, str], Mapping[Key, Iterable[T]]], name: str, key: Key
    ) -> list[T]:
        """As `gather`, of what `find` keeps under one key."""
        files = self if self._is_small else self.under(find, name, key)
        sources = (source for source in files._sources if name in source.names)
        return [item for source in sources for item in find(source, name).get(key, ())]

    def one_of_each(
        self, question: Callable[[Source, *Arguments], Hashable], *arguments: *Arguments
    ) -> "FileSet":
        """Any one file for each answer: for a caller to whom only the answers matter."""
        if self._is_small:
            return self
        groups = self.by_answer(question, *arguments)
        return FileSet(self.project, sum(files.bits & -files.bits for _, files in groups))

    def _answering(self, test: Callable[[Source, str], object], name: str) -> "FileSet":
        holders = self.listing(_names, name)
        return holders.where(test, name) if holders else holders

    def _of(self, sources: list[Source]) -> "FileSet":
        """`sources` are some of this set's, in its order."""
        if len(sources) == len(self._sources) == len(self):
            return self
        bits = sum([self.project.bit(source.path) for source in sources]) if sources else 0
        subset = FileSet(self.project, bits)
        subset._loaded = sources
        return subset

    def _indexed(self, read: _Reading, *question: Any) -> dict[Hashable, int]:
        """The files of each answer, after these have all been asked."""
        project = self.project
        index = _index(project, read, *question)
        files = index.files
        if unasked := self.bits & ~index.asked:
            for path in project.paths_of(unasked):
                bit = project.bit(path)
                for answer in read(project, path, *question):
                    files[answer] = files[answer] | bit if answer in files else bit
                index.asked |= bit
        return files


def _keys(project: Project, path: str, keys_of: Any, *arguments: object) -> Iterable[Hashable]:
    source = project.source(path)
    return keys_of(source, *arguments) if source else ()


def _answer(project: Project, path: str, question: Any, *arguments: object) -> Iterable[Hashable]:
    source = project.source(path)
    return [question(source, *arguments)] if source else ()


def _verdict(project: Project, path: str, test: Any, *arguments: object) -> Iterable[Hashable]:
    return map(bool, _answer(project, path, test, *arguments))


def _verdict_on_path(project: Project, path: str, test: Any) -> Iterable[Hashable]:
    return [bool(test(path))]
