"""Reading a `--map` table, as editors and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from stat import S_ISFIFO

from porter.encoding import legible, read_text
from porter.errors import PorterError, suggestion
from porter.tables.row import STATUSES, Row

# A column of another name, even `since` or `category`, holds the user's own notes.
COLUMNS = ("cuda", "hip", "library", "status", "advice", "needs")

_NAME = re.compile(r"[A-Za-z_]\w*(?:::[A-Za-z_]\w*)*(?:::)?", re.ASCII)
_HEADER = re.compile(r"[\w+.-]+(?:[/\\][\w+.-]+)*(?:\.\w+|[/\\][\w+.-]*\*?)")
_NEED = re.compile(r"<[^<>\s]+>|\w+:\w+")
_FORMAT = "A row is a CUDA name or header, then its HIP form, separated by a tab or a comma."
_MOST_KEPT = 16


class _BadRow(Exception):
    pass


def is_header(cuda: str) -> bool:
    return not _NAME.fullmatch(cuda)


def read_user_table(path: Path) -> list[Row]:
    try:
        status = path.stat()
    except OSError as error:
        raise PorterError(f"cannot read {path}: {error.strerror}") from error
    text = _read_pipe(path, status.st_ino) if S_ISFIFO(status.st_mode) else read_text(path)
    return list(_parse(path, text))


@lru_cache(maxsize=_MOST_KEPT)
def _read_pipe(path: Path, inode: int) -> str:
    """A pipe, as in `--map <(command)`, gives its text only once."""
    return read_text(path)


@lru_cache(maxsize=_MOST_KEPT)
def _parse(path: Path, text: str) -> tuple[Row, ...]:
    # Names are ASCII, so an unknown encoding can only mar the advice.
    rows = list(_rows(path, re.sub(r"\r\n?", "\n", legible(text))))
    columns = list(COLUMNS)
    found: dict[str, tuple[int, Row]] = {}
    # Whatever stands above the header row is a title.
    start = next((at for at, (_, cells) in enumerate(rows) if _is_header_row(cells)), 0)
    for at, (number, cells) in enumerate(rows):
        try:
            if _is_header_row(cells):
                columns = _columns(cells)
            elif at >= start or _could_be_mapping(cells):
                mapping = _mapping(columns, cells)
                line, earlier = found.setdefault(mapping.cuda, (number, mapping))
                if earlier != mapping:
                    raise _BadRow(f"'{mapping.cuda}' has another mapping on line {line}. Keep one.")
        except _BadRow as error:
            raise PorterError(f"{path}:{number}: {error}") from None
    return tuple(mapping for _, mapping in found.values())


def _rows(path: Path, text: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and trimmed cells of each row that says something."""
    text = re.sub(r'(?im)^(?:[ \t"]*#|sep=.$).*', "", text)
    # The first cell of a row holds no separator, so what ends it is one.
    after_first_cell = re.findall(r"(?m)^ *+[^\s,;|]*+[ \xa0]*+([\t,;|])", text)
    separator = max("\t,;|", key=after_first_cell.count) if after_first_cell else " "
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise PorterError(f"{path}:{number}: {error}. Is a quote left open?") from None


def _column_name(cell: str) -> str:
    return re.sub(r"[ _]name$", "", cell.lower())


def _is_header_row(cells: list[str]) -> bool:
    return {"cuda", "hip"} <= set(map(_column_name, cells))


def _could_be_mapping(cells: list[str]) -> bool:
    return len(cells) > 1 and all(_NAME.fullmatch(c) or _HEADER.fullmatch(c) for c in cells[:2])


def _columns(cells: list[str]) -> list[str]:
    """Columns that porter does not know are the user's own notes, unless they look misspelt."""
    from difflib import get_close_matches

    columns = [_column_name(cell) for cell in cells]
    absent = [column for column in COLUMNS if column not in columns]
    for column in columns:
        if column in COLUMNS:
            if columns.count(column) > 1:
                raise _BadRow(f"there are two '{column}' columns. Keep one.")
        elif near := get_close_matches(column, absent, n=1, cutoff=0.8):
            raise _BadRow(f"unknown column '{column}'. Did you mean '{near[0]}'?")
    return columns


def _mapping(columns: list[str], cells: list[str]) -> Row:
    if any(cells[len(columns) :]):
        raise _BadRow(
            f"the row has more than {len(columns)} cells. Quote a cell that holds the separator."
        )
    row = dict.fromkeys(COLUMNS, "") | dict(zip(columns, cells, strict=False))
    cuda, hip = _without_brackets(row["cuda"]), _without_brackets(row["hip"])
    status = row["status"].lower() or "same"
    if not (_NAME.fullmatch(cuda) or _HEADER.fullmatch(cuda)):
        raise _BadRow(f"'{cuda}' is neither a name nor a header. {_FORMAT}")
    if status not in STATUSES:
        raise _BadRow(
            f"unknown status '{row['status']}'.{suggestion(status, STATUSES)}"
            f" A status is one of {', '.join(STATUSES)}."
        )
    drops_include = is_header(cuda) and row["status"] and status == "same"
    if not hip and status != "none" and not drops_include:
        raise _BadRow(f"'{cuda}' has no HIP form. Give one, or the status 'none'. {_FORMAT}")
    if hip and not (_HEADER if is_header(cuda) else _NAME).fullmatch(hip):
        raise _BadRow(
            f"'{hip}' is not a {'header' if is_header(cuda) else 'name'}, as '{cuda}' is."
        )
    needs = tuple(row["needs"].split())
    for need in needs:
        if not _NEED.fullmatch(need):
            raise _BadRow(f"cannot include '{need}'. Write a needed header as <path/name.h>.")
    return Row(cuda, hip, row["library"] or "user", status, row["advice"], needs)


def _without_brackets(cell: str) -> str:
    return cell[1:-1] if cell.startswith("<") and cell.endswith(">") else cell
