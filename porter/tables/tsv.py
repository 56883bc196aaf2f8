"""The parser of porter's own tables.

A table's first line names the fields of its row type, in order, and their annotations say how a
cell is read. `#` starts a comment line, and empty last cells may be left out.
"""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args, get_origin

from porter.errors import PorterError
from porter.resources import DATA

MAPPINGS = DATA / "mappings"

R = TypeVar("R", bound=NamedTuple)

Words = tuple[str, ...]
WordSet = frozenset[str]
Numbers = tuple[int, ...]

_READERS: dict[object, Callable[[str], Any]] = {
    str: str,
    int: int,
    bool: lambda cell: _one_of(("yes", "no", ""), cell) == "yes",
    Words: lambda cell: tuple(cell.split()),
    WordSet: lambda cell: frozenset(cell.split()),
    Numbers: lambda cell: tuple(map(int, cell.split())),
}


class Table(Generic[R]):
    """The rows of one file, which is read when they are first asked for."""

    def __init__(self, path: Path, row_type: type[R]) -> None:
        self.path, self.row_type = path, row_type

    def __iter__(self) -> Iterator[R]:
        return iter(self._rows)

    @cached_property
    def _rows(self) -> list[R]:
        return [self.parse(line) for line in self.lines()]

    def lines(self) -> list[str]:
        """The rows as they are written, for a reader that parses only those that it needs."""
        text = self.path.read_text("utf-8")
        lines = [line for line in text.split("\n") if line and line[0] != "#"]
        columns = self.row_type._fields
        if lines[:1] != ["\t".join(columns)]:
            raise PorterError(f"{self.path}: the columns must be {', '.join(columns)}")
        return lines[1:]

    def parse(self, line: str) -> R:
        readers, cells = _cell_readers(self.row_type), line.split("\t")
        if len(cells) > len(readers):
            raise PorterError(f"{self.path}: the row of '{cells[0]}' has too many cells")
        cells += [""] * (len(readers) - len(cells))
        try:
            values = [read(cell) for read, cell in zip(readers, cells, strict=True)]
        except ValueError as error:
            raise PorterError(f"{self.path}: in the row of '{cells[0]}', {error}") from None
        return self.row_type._make(values)


def built_in(name: str, row_type: type[R]) -> Table[R]:
    return Table(MAPPINGS / f"{name}.tsv", row_type)


@cache
def _cell_readers(row_type: type) -> list[Callable[[str], Any]]:
    return [_cell_reader(annotation) for annotation in row_type.__annotations__.values()]


def _cell_reader(annotation: object) -> Callable[[str], Any]:
    if get_origin(annotation) is Literal:
        choices = get_args(annotation)
        return lambda cell: _one_of(choices, cell)
    return _READERS[annotation]


def _one_of(choices: Words, cell: str) -> str:
    if cell not in choices:
        raise ValueError(f"'{cell}' is not one of {', '.join(map(repr, choices))}")
    return cell
