"""Loading the tables and looking things up in them."""

import re
from collections import abc
from collections.abc import Iterable, Iterator, KeysView
from functools import cache, cached_property
from pathlib import Path

from porter.resources import MAPPINGS, table_rows
from porter.tables.row import Row, libraries, parse_row

GENERATED_PREFIX = "toolkit-"


class Rows(abc.Mapping[str, Row]):
    """Mappings by CUDA spelling. A line is parsed on first use, because a run uses very few.

    `users` holds the keys that the user's own tables gave.
    """

    def __init__(self, paths: Iterable[Path], overrides: Iterable[Row] = ()) -> None:
        self._rows: dict[str, str | Row] = {}
        for path in paths:
            lines = [
                line for line in path.read_text("utf-8").split("\n") if line and line[0] != "#"
            ]
            self._rows.update({line.partition("\t")[0]: line for line in lines[1:]})
        users = {mapping.cuda: mapping for mapping in overrides}
        self._rows.update(users)
        self.users = frozenset(users)

    def __getitem__(self, cuda: str) -> Row:
        row = self._rows[cuda]
        if isinstance(row, str):
            row = self._rows[cuda] = parse_row(row)
        return row

    def __contains__(self, cuda: object) -> bool:
        return cuda in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def keys(self) -> KeysView[str]:
        return self._rows.keys()


class Tables:
    """A name's key may be qualified (`thrust::cuda`), or end in `::` for a namespace."""

    def __init__(self, names: Rows, headers: Rows) -> None:
        self.names = names
        self.headers = headers

    @property
    def name_set(self) -> KeysView[str]:
        return self.names.keys()

    def name(self, cuda: str) -> Row | None:
        return self.names[cuda] if cuda in self.names else None  # noqa: SIM401 (get() would raise)

    def header(self, include_path: str) -> Row | None:
        """The row for an `#include`. With status `same`, an empty `hip` means it is not needed.

        A row such as `thrust/system/cuda/*` covers every path with that start, and a `*` in its
        `hip` stands for the rest of the path. The longest start wins.
        """
        path = include_path.replace("\\", "/")
        if path in self.headers:
            return self.headers[path]
        for start in self._header_starts if path.startswith(self._header_starts) else ():
            if path.startswith(start):
                row = self.headers[start + "*"]
                return row._replace(cuda=path, hip=row.hip.replace("*", path[len(start) :]))
        return None

    @cached_property
    def _header_starts(self) -> tuple[str, ...]:
        starts = (key[:-1] for key in self.headers if key[-1] == "*")
        return tuple(sorted(starts, key=len, reverse=True))

    @cached_property
    def unsupported_pattern(self) -> str:
        """A regex that fully matches the names of NVIDIA libraries that HIP has no twin of."""
        return "|".join(f"(?:{row['pattern']})" for row in table_rows("prefixes"))

    @cached_property
    def _unsupported_starts(self) -> tuple[str, ...]:
        return tuple(start for row in table_rows("prefixes") for start in row["starts"].split())

    def unsupported(self, identifier: str) -> Row | None:
        """A `none` mapping for a name that has no row and belongs to such a library."""
        if not identifier.startswith(self._unsupported_starts) or identifier in self.names:
            return None
        for row in table_rows("prefixes"):
            starts, library = tuple(row["starts"].split()), row["library"]
            if identifier.startswith(starts) and re.fullmatch(row["pattern"], identifier):
                return Row(identifier, "", library, "none", libraries()[library].advice)
        return None


@cache
def load_tables(user_maps: tuple[Path, ...] = ()) -> Tables:
    """Generated rows, overridden by hand-written ones, overridden by the user's, in order."""
    names: list[Row] = []
    headers: list[Row] = []
    for path in user_maps:
        from porter.tables.user_table import is_header, read_user_table

        for mapping in read_user_table(path):
            (headers if is_header(mapping.cuda) else names).append(mapping)
    name_files = sorted(
        (MAPPINGS / "names").glob("*.tsv"),
        key=lambda path: (not path.name.startswith(GENERATED_PREFIX), path.stem),
    )
    header_files = sorted(MAPPINGS.glob("headers*.tsv"), key=lambda path: path.stem)
    return Tables(Rows(name_files, names), Rows(header_files, headers))
