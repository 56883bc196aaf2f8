"""Writing the generated tables."""

from collections.abc import Iterable
from itertools import groupby

from porter.tables import Row
from porter.tables.names import GENERATED_NAMES
from porter.tables.tsv import R, Table

BANNER = (
    "# Written by `python -m tools.mapping_generator`."
    " Edit tools/mapping_generator/inputs/ instead.\n"
)


def write_table(table: Table[R], rows: Iterable[Iterable[str | tuple[str, ...]]]) -> None:
    lines = map(_line, (table.row_type._fields, *rows))
    table.path.write_text(BANNER + "".join(lines), "utf-8", newline="\n")


def _line(row: Iterable[str | tuple[str, ...]]) -> str:
    cells = (cell if isinstance(cell, str) else " ".join(cell) for cell in row)
    return "\t".join(cells).rstrip("\t") + "\n"


def write_names(rows: Iterable[Row]) -> None:
    GENERATED_NAMES.mkdir(parents=True, exist_ok=True)
    for stale in GENERATED_NAMES.glob("*.tsv"):
        stale.unlink()
    for library, group in groupby(
        sorted(rows, key=lambda row: row.library), lambda row: row.library
    ):
        write_table(Table(GENERATED_NAMES / f"{library}.tsv", Row), sorted(group))
