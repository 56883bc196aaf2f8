"""CUB's warps are 32 threads wide; hipCUB's are as wide as the wavefront."""

from collections.abc import Iterator

from porter.model import Change, FindingKind, Outcome, Span, insertion, replace
from porter.rules import Stage, rule
from porter.rules.rows import apply_row
from porter.semantic.bindings import Binding
from porter.syntax.source import Source
from porter.tables import names_in
from porter.tables.device import CUB_DEFAULTS
from porter.unit import Unit

CUB_WARP_SIZE = FindingKind(
    "cub-warp-size",
    "warning",
    "A CUB primitive depends on the warp size in a way that porter could not settle.",
    "hipCUB's warps are whole wavefronts unless told otherwise: 64 threads on most AMD GPUs.",
    "Give warp classes a logical warp size of 32. Choose the plain TRANSPOSE algorithms for blocks"
    " that are no multiple of 64 threads.",
    "#define REDUCER(...) cub::WarpReduce<__VA_ARGS__>",
)

_DEFAULTS = {row.name: row for row in CUB_DEFAULTS}
_TRANSPOSES = [
    f"BLOCK_{direction}_WARP_TRANSPOSE{sliced}"
    for direction in ("LOAD", "STORE")
    for sliced in ("", "_TIMESLICED")
]
_WARP_STRIPED_EXCHANGES = ("BlockedToWarpStriped", "WarpStripedToBlocked")
_WIDEST_WAVEFRONT = 64


@rule(*_DEFAULTS)
def logical_warps(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for name, row in _DEFAULTS.items():
        for at in _uses(unit, name):
            arguments = source.template_arguments(at)
            if not arguments:
                continue
            missing = row.defaults[max(0, len(arguments) - row.required) :]
            written = source.code[arguments[0].start : arguments[-1].end]
            if missing and ("..." in written or "__VA_ARGS__" in written):
                yield CUB_WARP_SIZE.at(at, f"make sure that this `{name}` is given 32 threads")
            elif missing:
                edit = insertion(arguments[-1].end, "".join(f", {value}" for value in missing))
                reason = f"hipCUB's {name} would span the whole wavefront."
                yield Change(at, reason, [edit]).for_both(all(map(str.isdigit, missing)))


@rule(*_TRANSPOSES)
def warp_transposes(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    classes = [at for name in ("BlockLoad", "BlockStore") for at in _uses(unit, name)]
    lists = [source.template_arguments(at) for at in classes]
    for name in _TRANSPOSES:
        for at in _uses(unit, name):
            arguments = next((a for a in lists if a[3:] and a[3].holds(at)), None)
            if not arguments:
                message = "hipCUB needs a block of whole wavefronts for this; else drop `WARP_`"
                yield CUB_WARP_SIZE.at(at, message)
            elif not _is_whole_wavefronts(unit, arguments[1]):
                whole = _with_qualifier(source, at)
                plain = name.replace("WARP_", "").removesuffix("_TIMESLICED")
                reason = f"{plain} gives the same items, with a block of any size."
                yield replace(whole, f"hipcub::{plain}", reason)


def _is_whole_wavefronts(unit: Unit, threads: Span) -> bool:
    size = unit.semantic.value_of(threads)
    return isinstance(size, int) and size % _WIDEST_WAVEFRONT == 0


@rule("BlockExchange")
def warp_striped_exchanges(unit: Unit) -> Iterator[Outcome]:
    if unit.files.mentioning(*_WARP_STRIPED_EXCHANGES):
        for at in _uses(unit, "BlockExchange"):
            if unit.source.qualifier_of(at) or unit.source.template_arguments(at):
                reason = "hipCUB stripes items over a whole wavefront."
                whole = _with_qualifier(unit.source, at)
                yield replace(whole, "porter::BlockExchange", reason, ["cub:BlockExchange"])


def _stand_ins() -> list[str]:
    keys = sorted(names_in("cub_warp"))
    return [key.removeprefix("cub::") for key in keys if key.startswith("cub::")]


@rule(*_stand_ins(), stage=Stage.CONTEXT)
def functions_by_other_names(unit: Unit) -> Iterator[Outcome]:
    """The tables see `cub::LaneId`. This sees it through an alias or `using namespace cub`."""
    for name in unit.source.names.intersection(_stand_ins()):
        for at in _uses(unit, name):
            row = unit.tables.name(f"cub::{name}")
            if row and unit.source.qualifier_of(at) != "cub":
                yield from apply_row(unit, row, _with_qualifier(unit.source, at))


def _uses(unit: Unit, name: str) -> Iterator[Span]:
    """The free places where `name` is CUB's."""
    for at in unit.source.occurrences(name):
        if not unit.is_free(at.start) or f"cub::{name}" not in unit.semantic.full_names(at):
            continue
        if unit.source.qualifier_of(at) or not any(map(_hides_cub, unit.semantic.resolve(at))):
            yield at


def _hides_cub(binding: Binding) -> bool:
    """`typedef WarpScan<int> WarpScan` is CUB's own idiom, and takes no template arguments."""
    return binding.kind != "type" or bool(
        binding.declaration.record or binding.declaration.template
    )


def _with_qualifier(source: Source, at: Span) -> Span:
    qualifier = source.qualifier_of(at)
    return Span(source.code.rfind(qualifier, 0, at.start), at.end) if qualifier else at
