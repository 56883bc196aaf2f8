"""CUB's warps are 32 threads wide; hipCUB's are as wide as the wavefront."""

import re
from collections.abc import Iterator

from porter.analysis.qualifiers import alias_defined_by, qualifier_of
from porter.model import Change, FindingKind, Outcome, Span, insertion, replace
from porter.rules import Stage, rule
from porter.rules.rows import apply_row
from porter.semantic.ownership import Declaration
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
            arguments = _template_arguments(source, at)
            if not arguments:
                continue
            missing = row.defaults[max(0, len(arguments) - row.required) :]
            written = source.code[arguments[0].start : arguments[-1].end]
            if missing and ("..." in written or "__VA_ARGS__" in written):
                yield CUB_WARP_SIZE.at(at, f"make sure that this `{name}` is given 32 threads")
            elif missing:
                edit = insertion(arguments[-1].end, "".join(f", {value}" for value in missing))
                yield Change(at, f"hipCUB's {name} would span the whole wavefront.", [edit])


@rule(*_TRANSPOSES)
def warp_transposes(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    classes = [at for name in ("BlockLoad", "BlockStore") for at in _uses(unit, name)]
    lists = [_template_arguments(source, at) for at in classes]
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
    code = unit.source.code_of(threads).strip()
    # A constant of this name may be hidden by a template parameter; a macro cannot be.
    size = unit.files.evaluate(code, lambda _: None)
    return isinstance(size, int) and size % _WIDEST_WAVEFRONT == 0


@rule("BlockExchange")
def warp_striped_exchanges(unit: Unit) -> Iterator[Outcome]:
    if any(any(unit.files.mentioning(name)) for name in _WARP_STRIPED_EXCHANGES):
        for at in _uses(unit, "BlockExchange"):
            if qualifier_of(unit.source, at) or _template_arguments(unit.source, at):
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
            if row and qualifier_of(unit.source, at) != "cub":
                yield from apply_row(unit, row, _with_qualifier(unit.source, at))


def _uses(unit: Unit, name: str) -> Iterator[Span]:
    """The free places where `name` is CUB's."""
    source = unit.source
    places = [at for at in source.occurrences(name) if unit.is_free(at.start)]
    homes = list(unit.files.mentioning("cub")) if places else []
    aliases = {alias_defined_by(home, at) for home in homes for at in home.occurrences("cub")}
    using = re.compile(rf"\busing\s+(?:namespace\s+(?:::)?cub|(?:::)?cub\s*::\s*{name})\s*;")
    is_imported = any(using.search(home.code) for home in homes) and not any(
        map(_hides_cub, unit.ownership.declarations(name))
    )
    for at in places:
        if qualifier := qualifier_of(source, at):
            if qualifier == "cub" or qualifier in aliases:
                yield at
        elif is_imported and not source.follows(at.start, ".", "->"):
            yield at


def _hides_cub(declaration: Declaration) -> bool:
    """`typedef WarpScan<int> WarpScan` is CUB's own idiom, and takes no template arguments."""
    kind, home, at = declaration
    head = home.code[max(0, at.start - 40) : at.start]
    return kind != "type" or bool(re.search(r"(?:struct|class|>\s*using)\s+$", head))


def _template_arguments(source: Source, name: Span) -> list[Span]:
    start = source.skip_space(name.end)
    end = source.brackets.closing_angle(start) if source.code.startswith("<", start) else None
    return source.brackets.split(Span(start + 1, end), declarations=True) if end else []


def _with_qualifier(source: Source, at: Span) -> Span:
    qualifier = qualifier_of(source, at)
    return Span(source.code.rfind(qualifier, 0, at.start), at.end) if qualifier else at
