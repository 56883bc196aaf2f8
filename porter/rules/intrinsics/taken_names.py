"""A project's device functions under names that CUDA leaves free and HIP takes.

HIP's own headers call these, and count 64 lanes, so the project's cannot simply be preferred.
"""

from collections.abc import Iterator

from porter.model import Outcome, replace
from porter.project.visible import VisibleFiles
from porter.rules import Stage, rule
from porter.semantic.bindings import Binding
from porter.tables.device import TAKEN_NAMES
from porter.unit import Unit

_TAKEN = [row.name for row in TAKEN_NAMES]


@rule(*_TAKEN, languages=("cuda", "cpp"), stage=Stage.LEFTOVERS)
def taken_names(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for name in sorted(source.names.intersection(_TAKEN)):
        declarations = unit.semantic.declarations(name)
        if not declarations or not all(map(_clashes, declarations)):
            continue
        if not any(_may_reach_hipcc(unit, each) for each in declarations):
            continue
        for at in source.occurrences(name):
            if unit.is_free(at.start) and not source.follows(at.start, ".", "->"):
                reason = f"HIP has a {name} of its own."
                yield replace(at, f"own_{name.lstrip('_')}", reason)


def _clashes(declaration: Binding) -> bool:
    source, at, function = declaration.source, declaration.at, declaration.function
    return (
        function is not None
        and not function.scope
        and not source.follows(at.start, "::")
        and not source.is_for_one_platform(at)
    )


def _may_reach_hipcc(unit: Unit, declaration: Binding) -> bool:
    home, function = declaration.source, declaration.function
    is_for_device = function is not None and unit.semantic.space(function, home) != "host"
    return is_for_device or VisibleFiles(home, unit.project).compiled_by_nvcc
