"""What to do about a compiler's error."""

import re

from porter.languages import SHADOW_FOLDER
from porter.tables import Row, Tables
from porter.tables.api import COMPILER_ERRORS

_MISSING_HEADER = re.compile(r"'([^']+)' file not found")
_MISSING_NAME = re.compile(
    r"(?:use of undeclared identifier|unknown type name|no template named"
    r"|call to undeclared function) '(\w+)'"
)


def advice_for(message: str, tables: Tables, keeps_cuda: bool = False) -> str:
    if row := _toolkit_row(message, tables):
        if row.status == "none":
            return f"`{row.cuda}` has no HIP equivalent. {row.advice}"
        if keeps_cuda and (row.hip != row.cuda or row.needs):
            return (
                f"`{row.cuda}` is CUDA's: `porter port` adds it to {SHADOW_FOLDER}/ when it sees"
                " this use."
            )
        if row.hip != row.cuda or row.needs:
            becomes = f"becomes `{row.hip}`" if row.hip != row.cuda and row.hip else "is replaced"
            return f"`{row.cuda}` is CUDA's: it {becomes} when `porter port` sees this use."
    return next((row.advice for row in COMPILER_ERRORS if re.search(row.pattern, message)), "")


def _toolkit_row(message: str, tables: Tables) -> Row | None:
    if header := _MISSING_HEADER.match(message):
        return tables.header(header[1])
    if name := _MISSING_NAME.match(message):
        return tables.name(name[1]) or tables.unsupported(name[1])
    return None
