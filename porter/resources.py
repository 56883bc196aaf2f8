"""Where the data folders are: inside the package when installed, beside it in a checkout."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

PACKAGE = Path(__file__).parent
_DATA = PACKAGE if (PACKAGE / "mappings").is_dir() else PACKAGE.parent
MAPPINGS = _DATA / "mappings"
TEMPLATES = _DATA / "templates"


@cache
def table_rows(name: str) -> list[dict[str, str]]:
    """The rows of `mappings/<name>.tsv`, keyed by its first line. `#` starts a comment line."""
    text = (MAPPINGS / f"{name}.tsv").read_text("utf-8")
    header, *rows = (line.split("\t") for line in text.splitlines() if line and line[0] != "#")
    return [dict(zip(header, row + [""] * (len(header) - len(row)), strict=True)) for row in rows]


@cache
def templates() -> "Environment":
    """The Jinja2 environment. Templates named `*.html.j2` escape what they are given."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    return Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
