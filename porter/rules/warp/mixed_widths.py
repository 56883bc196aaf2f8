"""CUDA code beside HIP code whose warps span the wavefront: hand-written, or widened earlier."""

from collections.abc import Iterator

from porter.caches import per_source
from porter.languages import is_support_header
from porter.model import Claim, Outcome
from porter.project.index import Project
from porter.project.visible import VisibleFiles
from porter.rules import Stage, rule
from porter.rules.codes import WARP_SIZE_CONFLICT
from porter.semantic.detection import detect, has_hip_marks, is_cuda_only
from porter.semantic.model import Semantic
from porter.syntax.masking import words
from porter.syntax.outline import Function
from porter.syntax.source import Source
from porter.unit import Unit

# CUDA has these too, for 32 threads.
_SHARED = frozenset("warpSize __shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all".split())
_WIDE = _SHARED | {"wave_size", "__lane_id"}


@rule(*_SHARED, stage=Stage.BRANCHES)
def hand_written_hip(unit: Unit) -> Iterator[Outcome]:
    """In a file that was ported before, a function with nothing of CUDA's in it is HIP."""
    source = unit.source
    if not has_hip_marks(source):
        return
    for function in _wide_functions(source):
        names = set(words(source.code_of(function.span)))
        is_cuda = any(is_cuda_only(name) or name.startswith("cuda") for name in names)
        if not is_cuda and not names.isdisjoint(_SHARED):
            message = (
                f"`{function.name}` was left as hand-written HIP, whose warp code spans 64 lanes on"
                " gfx9; if it is new CUDA code, give its shuffles and votes `_sync`, and port again"
            )
            yield WARP_SIZE_CONFLICT.at(function.name_span, message)
            yield Claim(function.span, frozen=True)


@rule(stage=Stage.SURVEY)
def calls_into_wide_code(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    others = (unit.files.visible - unit.files.itself).holding(*_WIDE)
    ported = others.where(_is_hip, unit.project) if others else others
    for name in sorted(ported.listed(source.names, _wide_names) if ported else ()):
        for at in source.occurrences(name):
            if unit.semantic.space_at(at.start) != "host" and source.call_at(at):
                message = (
                    f"`{name}` is HIP already, and spans the whole wavefront, while this code keeps"
                    " 32-thread warps; port both from their CUDA originals in one run"
                )
                yield WARP_SIZE_CONFLICT.at(at, message)


def _is_hip(source: Source, project: Project) -> bool:
    return detect(Semantic(VisibleFiles(source, project))) == "hip" and not is_support_header(
        source.path
    )


@per_source
def _wide_functions(source: Source) -> list[Function]:
    places = (at for word in _WIDE & source.names for at in source.occurrences(word))
    shared = (
        at for at in places if not source.is_for_one_platform(at) and not source.is_member(at)
    )
    found = {source.function_at(at.start) for at in shared}
    return sorted(filter(None, found), key=lambda function: function.span)


def _wide_names(source: Source) -> set[str]:
    return {function.name for function in _wide_functions(source)}
