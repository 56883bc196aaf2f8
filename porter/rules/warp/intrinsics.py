"""The warp intrinsics and `warpSize`, where the project may have names of its own beside them."""

import re
from collections.abc import Iterator

from porter.analysis.warp.builtins import (
    builtin_uses,
    is_full_mask,
    is_shuffle,
    unexpanded,
    warp_names,
)
from porter.analysis.warp.platforms import wavefront_setting
from porter.model import Change, Claim, Edit, Outcome, Span, insertion, replace
from porter.rules import Stage, rule
from porter.rules.codes import WARP_SIZE_CONFLICT, WARP_SIZE_UNPORTED
from porter.rules.rows import apply_row
from porter.semantic.types import ParameterType
from porter.syntax.outline import Function
from porter.unit import Unit

_PASTED = re.compile(r"(__(?:shfl|ballot|any|all|match|reduce)(?:_\w*)?)\s*##")
_VOTES = ("__any", "__all", "__ballot")
_INT = ParameterType("int", "", 0, False)
_UNMASKED = ("__any_sync", "__all_sync", "__ballot_sync")


@rule(*warp_names(), languages=("cuda", "cpp"), stage=Stage.WARPS)
def warp_intrinsics(unit: Unit) -> Iterator[Outcome]:
    """A header can look like plain C++ and hold no more than `#define LANES warpSize`."""
    if not unit.may_reach_nvcc:
        return
    source, uses = unit.source, builtin_uses(unit)
    setting = wavefront_setting(unit)
    warned = set()
    for name in sorted(source.names & warp_names()):
        row = unit.tables.name(name)
        for at in source.occurrences(name):
            if not row or not unit.is_free(at.start):
                continue
            function = source.function_at(at.start)
            if at not in uses:
                if not setting and function and _overloads_intrinsic(function, at):
                    yield _join_overloads(unit, function, row.hip, row.needs)
            elif not setting or name == "__syncwarp":
                yield from apply_row(unit, row._replace(hip=unexpanded(unit, row.hip)), at)
            else:
                yield from _span_wavefront(unit, name, at)
                if function not in warned:
                    warned.add(function)
                    yield WARP_SIZE_CONFLICT.at(at, _conflict(name, setting))
            if not source.follows(at.start, ".", "->"):
                yield Claim(at)


def _conflict(name: str, setting: str) -> str:
    return (
        f"`{setting}` already follows the wavefront on AMD, so `{name}` and other warp code here"
        " span 64 lanes on gfx9 too: check for other 32s and 32-bit masks. A `_sync` call that is"
        " left needs a 64-bit mask, and HIP_ENABLE_WARP_SYNC_BUILTINS before ROCm 7"
    )


def _overloads_intrinsic(function: Function, at: Span) -> bool:
    is_intrinsic = is_shuffle(function.name) or function.name in _VOTES
    return function.name_span == at and not function.scope and is_intrinsic


def _join_overloads(unit: Unit, function: Function, ported: str, needs: tuple[str, ...]) -> Change:
    namespace, _, name = ported.rpartition("::")
    if function.name in _VOTES and unit.semantic.parameter_types(function) == (_INT,):
        reason = f"nvcc passes over this function, and calls its own {function.name}."
        return replace(function.name_span, f"own_{name}", reason)
    edits = [
        insertion(function.span.start, f"namespace {namespace} {{ "),
        Edit(function.name_span, name),
        insertion(function.span.end, " }"),
    ]
    return Change(function.name_span, f"This overload joins those of {ported}.", edits, needs)


def _span_wavefront(unit: Unit, name: str, at: Span) -> Iterator[Change]:
    """A call with CUDA's full mask becomes HIP's form for all lanes."""
    source = unit.source
    call = source.call_at(at)
    if not call or len(call.arguments) < 2 or not name.endswith("_sync"):
        return
    mask, first = call.arguments[:2]
    if (is_shuffle(name) or name in _UNMASKED) and is_full_mask(unit, mask):
        edits = [Edit(at, name.removesuffix("_sync")), Edit(Span(mask.start, first.start), "")]
        yield Change(at, "Without a mask, this spans the whole wavefront.", edits)


@rule("define")
def pasted_intrinsics(unit: Unit) -> Iterator[Outcome]:
    """`__shfl_##direction` becomes HIP's own shuffle, which compiles and spans 64 lanes."""
    code = unit.source.code
    for match in _PASTED.finditer(code) if "##" in code else ():
        yield WARP_SIZE_UNPORTED.at(
            Span(*match.span(1)),
            f"`{match[1]}` is pasted into the name of a warp intrinsic, so it is not kept to 32"
            " lanes: write the names out in full and port again",
        )
