"""A project's own `lerp`, as in CUDA's samples. PyTorch compiles as C++20, which has one too."""

from collections.abc import Iterator

from porter.analysis.pytorch import is_built_by_pytorch
from porter.model import Outcome, replace
from porter.rules import Stage, rule
from porter.semantic.bindings import Binding
from porter.unit import Unit

_SCALARS = ("float", "double")


@rule("lerp", languages=("cuda", "cpp"), stage=Stage.LEFTOVERS)
def own_lerp(unit: Unit) -> Iterator[Outcome]:
    source, semantic = unit.source, unit.semantic
    if not is_built_by_pytorch(unit):
        return
    if not any(_clashes(unit, each) for each in semantic.declarations("lerp")):
        return
    for at in source.occurrences("lerp"):
        meant = semantic.resolve(at)
        if unit.is_free(at.start) and meant and all(map(_is_global_function, meant)):
            yield replace(at, "own_lerp", "C++20's <math.h> has a lerp of its own.")


def _is_global_function(declaration: Binding) -> bool:
    return declaration.function is not None and not declaration.home


def _clashes(unit: Unit, declaration: Binding) -> bool:
    source, function = declaration.source, declaration.function
    if not function or declaration.home or source.is_for_one_platform(declaration.at):
        return False
    parameters = unit.semantic.parameters(function.parameters, source)
    types = [set(each.type.split()) - {"const"} for each in parameters]
    return any(types == [{scalar}] * 3 for scalar in _SCALARS)
