"""Writing the generated tables."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from porter.resources import MAPPINGS
from porter.tables import Row
from porter.tables.lookup import GENERATED_PREFIX
from porter.tables.row import COLUMNS

BANNER = "# Written by `python -m tools.mapping_generator`. Edit mappings/curated/ instead.\n"


def write_table(path: Path, columns: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    lines = ("\t".join(cells).rstrip("\t") + "\n" for cells in (columns, *rows))
    path.write_text(BANNER + "".join(lines), "utf-8", newline="\n")


def write_mappings(path: Path, rows: Iterable[Row]) -> None:
    write_table(path, COLUMNS, ((*row[:-1], " ".join(row.needs)) for row in sorted(rows)))


def write_names(rows: Iterable[Row]) -> None:
    folder = MAPPINGS / "names"
    folder.mkdir(exist_ok=True)
    for stale in folder.glob(f"{GENERATED_PREFIX}*.tsv"):
        stale.unlink()
    for library, group in groupby(
        sorted(rows, key=lambda row: row.library), lambda row: row.library
    ):
        write_mappings(folder / f"{GENERATED_PREFIX}{library}.tsv", group)
