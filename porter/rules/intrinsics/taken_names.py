"""A project's own names that CUDA leaves free and HIP takes.

HIP's own headers call its functions, and count 64 lanes, so the project's cannot just be preferred.
"""

from collections.abc import Iterator

from porter.languages import is_header
from porter.model import Outcome, Span, replace, requirement
from porter.project.visible import VisibleFiles
from porter.rules import Stage, rule
from porter.semantic.bindings import Binding
from porter.tables.device import LEAKED_MACROS, TAKEN_NAMES
from porter.unit import Unit

_KINDS = {row.name: row.kind for row in TAKEN_NAMES if row.kind != "macro"}


@rule(*_KINDS, languages=("cuda", "cpp"), stage=Stage.LEFTOVERS)
def taken_names(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for name in sorted(source.names.intersection(_KINDS)):
        declarations = [each for each in unit.semantic.declarations(name) if not each.reach]
        if not declarations or not all(map(_is_global, declarations)):
            continue
        if not any(_clashes(unit, each, _KINDS[name]) for each in declarations):
            continue
        for at in source.occurrences(name):
            line = source.directive_at(at.start)
            is_name = not source.follows(at.start, ".", "->") and not (
                line and line.name == "include"
            )
            if is_name and unit.is_free(at.start) and not source.qualifier_of(at):
                reason = f"HIP has a {name} of its own."
                yield replace(at, f"own_{name.lstrip('_')}", reason)


def _is_global(declaration: Binding) -> bool:
    source, at = declaration.source, declaration.at
    is_inner = declaration.home or declaration.kind == "macro" or source.follows(at.start, "::")
    return not is_inner and not source.is_for_one_platform(at)


def _clashes(unit: Unit, declaration: Binding, kind: str) -> bool:
    home, function = declaration.source, declaration.function
    if _may_be_declared_apart(unit, declaration):
        return False  # clang's error is better than a link that fails for one file's new name.
    if kind == "device":
        return function is not None and unit.semantic.space(function, home) != "host"
    return VisibleFiles(home, unit.project).compiled_by_nvcc


def _may_be_declared_apart(unit: Unit, declaration: Binding) -> bool:
    """Whether host code in another unit can name it with a declaration of its own."""
    home, function = declaration.source, declaration.function
    if declaration.kind == "type" or is_header(home.path):
        return False
    if function and unit.semantic.space(function, home) == "device":
        return False
    head = home.code[home.statement_at(declaration.at.start).start : declaration.at.start]
    return not any(word in head for word in ("static", "inline", "template"))


@rule()
def leaked_macros(unit: Unit) -> Iterator[Outcome]:
    """The unit ends HIP's macro, so that headers which other compilers read stay as they are."""
    files = unit.files
    if (
        is_header(unit.path)
        or not files.compiled_by_nvcc
        or not files.visible.holding(*LEAKED_MACROS)
    ):
        return
    for name in LEAKED_MACROS:
        if files.visible.holding(name) and unit.semantic.declarations(name):
            yield requirement(Span(0, 0), f"language:{name}")
