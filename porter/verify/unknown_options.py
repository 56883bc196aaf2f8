"""Telling an option that porter could not work out from a fault of the port."""

import re
from collections.abc import Sequence

from porter.buildfiles.facts import has_build_files, sets_macro
from porter.project.index import Project
from porter.project.visible import VisibleFiles
from porter.semantic.model import Semantic
from porter.syntax.conditions import Assumptions
from porter.syntax.masking import words
from porter.syntax.source import Source
from porter.verify.advice import missing_header, missing_name
from porter.verify.diagnostics import Diagnostic

_OF_THE_PORT = re.compile(r"hip|roc|rccl|miopen|thrust/|cub/|cuda|(?:.*/)?porter_support/")
_ADVICE = "so this unit was not checked. Use --build, or give it with"


def unknown_option(
    errors: Sequence[Diagnostic], unit: str, project: Project, command: Sequence[str]
) -> tuple[Diagnostic, str] | None:
    """The error and its message, if the first one is such. All that follows it may be its echo."""
    if not errors or not has_build_files(project, unit):
        return None
    error, tables = errors[0], project.tables
    header, name = missing_header(error.message), missing_name(error.message)
    if header and not (tables.header(header) or _OF_THE_PORT.match(header)):
        return error, f"porter cannot tell where the build finds {header}, {_ADVICE} -I"
    if not name or tables.name(name):
        return None
    if sets_macro(project, unit, name):
        return error, f"porter cannot tell how the build defines {name}, {_ADVICE} -D"
    if switch := _switch_that_declares(name, unit, project, command):
        message = f"porter cannot tell if the build defines {switch}, which {name} needs"
        return error, f"{message}, {_ADVICE} -D"
    return None


def _switch_that_declares(name: str, unit: str, project: Project, command: Sequence[str]) -> str:
    """A macro that the build may set and the `command` does not, if `name` is missing for that."""
    given = {word[2:].partition("=")[0] for word in command if word.startswith("-D")}
    semantic = Semantic(VisibleFiles(project.source(unit) or Source(unit, ""), project))
    switches = []
    for declared in semantic.declarations(name):
        around = list(declared.source.branches_at(declared.at.start))
        tested = words(" ".join(branch.condition for chain, _ in around for branch in chain))
        unset = [m for m in tested if m not in given and sets_macro(project, unit, m)]
        if not unset or _Without(unset).takes(around) is not False:
            return ""
        switches += unset
    return switches[0] if switches else ""


class _Without(Assumptions):
    def __init__(self, macros: Sequence[str]) -> None:
        super().__init__()
        self._macros = macros

    def is_defined(self, name: str) -> bool | None:
        return False if name in self._macros else None
