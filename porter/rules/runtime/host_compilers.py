"""ROCm headers that only hipcc can compile, in files that a host compiler may get."""

from collections.abc import Iterator

from porter.analysis.host_compilers import host_units
from porter.model import Outcome, requirement
from porter.project.visible import nearest_includers
from porter.rules import Stage, rule
from porter.rules.codes import NEEDS_HIPCC
from porter.support import is_piece
from porter.tables.api import HOST_COMPILERS
from porter.unit import Unit

_QUALIFIERS = {
    "__align__": "align",
    "__builtin_align__": "align",
    "__launch_bounds__": "launch_bounds",
    "__managed__": "managed",
}


@rule("include")
def host_compilers(unit: Unit) -> Iterator[Outcome]:
    rejected = {row.header: row.languages for row in HOST_COMPILERS}
    for include in unit.source.includes:
        row = unit.tables.header(include.header)
        if not row or row.hip not in rejected or unit.project.resolve(unit.path, include):
            continue
        paths = [p for language in rejected[row.hip] for p in host_units(unit, language).paths]
        if paths:
            nearest = [p for p in nearest_includers(unit.project, unit.path) if p in paths]
            message = (
                f"a host compiler rejects <{row.hip}>; if one compiles {(nearest or paths)[0]}, use"
                " `hipcc -x hip` for that file instead"
            )
            yield NEEDS_HIPCC.at(include.written, message)


@rule(stage=Stage.SURVEY)
def support_code_in_c(unit: Unit) -> Iterator[Outcome]:
    """Support headers are C++."""
    if not unit.path.endswith(".c") or unit.path not in host_units(unit, "c"):
        return
    for name in sorted(unit.source.names.intersection(unit.tables.name_set)):
        if any(map(is_piece, unit.tables.names[name].needs)):
            for at in unit.uses(name)[:1]:
                message = f"what stands for `{name}` is C++; compile this file with `hipcc -x hip`"
                yield NEEDS_HIPCC.at(at, message)


@rule(*_QUALIFIERS, languages=("cuda", "cpp"), stage=Stage.SURVEY)
def qualifiers_for_host(unit: Unit) -> Iterator[Outcome]:
    """Only where CUDA's headers gave them, so that code with no toolkit still needs none."""
    source = unit.source
    if not (host_units(unit, "c++") or host_units(unit, "c")):
        return
    if not unit.files.around.including("cuda_runtime.h", "cuda_runtime_api.h", "vector_types.h"):
        return
    for name in sorted(source.names.intersection(_QUALIFIERS)):
        for at in () if unit.files.macros(name) else source.occurrences(name):
            tests = (branch.condition for _, branch in source.branches_at(at.start))
            if not any("__CUDA" in test or "__NVCC" in test for test in tests):
                yield requirement(at, f"qualifiers:{_QUALIFIERS[name]}")
