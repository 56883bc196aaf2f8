"""Telling an option that porter could not work out from a fault of the port."""

import re
from collections.abc import Sequence

from porter.buildfiles.facts import has_build_files, sets_macro
from porter.project.index import Project
from porter.verify.advice import missing_header, missing_name
from porter.verify.diagnostics import Diagnostic

_OF_THE_PORT = re.compile(r"hip|roc|rccl|miopen|thrust/|cub/|cuda|(?:.*/)?porter_support/")
_ADVICE = "so this unit was not checked. Use --build, or give it with"


def unknown_option(
    errors: Sequence[Diagnostic], unit: str, project: Project
) -> tuple[Diagnostic, str] | None:
    """The error and its message, if the first one is such. All that follows it may be its echo."""
    if not errors or not has_build_files(project, unit):
        return None
    error, tables = errors[0], project.tables
    header, name = missing_header(error.message), missing_name(error.message)
    if header and not (tables.header(header) or _OF_THE_PORT.match(header)):
        return error, f"porter cannot tell where the build finds {header}, {_ADVICE} -I"
    if name and not tables.name(name) and sets_macro(project, unit, name):
        return error, f"porter cannot tell how the build defines {name}, {_ADVICE} -D"
    return None
