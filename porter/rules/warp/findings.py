"""One warning for each function that assumes 32-thread warps, and a note at each site in it."""

from collections.abc import Iterator

from porter import support
from porter.analysis.warp.body import Body
from porter.analysis.warp.builtins import builtin_uses, is_full_mask
from porter.analysis.warp.platforms import wavefront_setting
from porter.analysis.warp.sites import Kind, Site, find_sites
from porter.languages import language_of_path
from porter.model import FindingKind, Outcome, Remark, Span
from porter.rules import Stage, rule
from porter.rules.codes import ASSUMPTION_HOLDS, WARP_NOT_WIDENED
from porter.syntax.source import Source
from porter.unit import Unit

_KEPT = (
    "In CUDA files porter keeps warps at 32 threads, so nothing needs changing. In HIP files,"
    " which porter never edits, "
)
WARP_SIZE_ASSUMED = FindingKind(
    "warp-size-assumed",
    "warning",
    "A function or macro assumes that a warp has 32 threads.",
    "AMD's Instinct GPUs run 64 threads in a wavefront. Such code, when only renamed, compiles and"
    " gives wrong answers.",
    "The message says what porter did, and a note marks each site. Once you have read a function,"
    " put `// porter: ignore[warp-size-assumed]` on its line.",
    "for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);",
)
WARP_SIZE_LITERAL = FindingKind(
    "warp-size-literal",
    "note",
    "A number or a constant stands for the size of a warp.",
    "It disagrees with HIP's own `warpSize`, shuffles and ballots, which span 64 lanes on gfx9.",
    _KEPT + "derive it from `warpSize`, or give each shuffle a width of 32.",
    "int lane = threadIdx.x & 31;",
)
WARP_SIZE_QUERY = FindingKind(
    "warp-size-query",
    "note",
    "Device or host code asks for the warp size.",
    "HIP answers 64 on gfx9, which disagrees with every 32 in the program.",
    "Nothing: porter writes `porter::warp_size`, which is 32, in device and host code alike.",
    "int rows_per_block = threads / prop.warpSize;",
)
WARP_INTRINSIC = FindingKind(
    "warp-intrinsic",
    "note",
    "A shuffle, vote, reduction or barrier works across a warp.",
    "HIP's own span the whole wavefront, and its `_sync` forms need exact 64-bit masks.",
    _KEPT + "use a 64-bit mask or the form without `_sync`.",
    "v = __shfl_sync(0xffffffff, v, 0);",
)
WARP_LANE_MASK = FindingKind(
    "warp-lane-mask",
    "note",
    "A ballot or another mask of lanes is kept in 32 bits.",
    "HIP's masks have 64 bits. Cut to 32, they give the upper half the lower half's votes.",
    _KEPT + "keep it in `unsigned long long`, and use `__popcll` and `__ffsll`.",
    "unsigned votes = __ballot_sync(0xffffffff, keep);",
)
WARP_SYNCHRONOUS = FindingKind(
    "warp-synchronous",
    "note",
    "Lanes pass values through shared memory with no barrier between the store and the load.",
    "That holds only while the lanes run in step and the compiler keeps the accesses in order.",
    "Nothing: porter puts `porter::lockstep()` after the store, which costs no instruction.",
    "volatile float* s = shared;\ns[t] += s[t + 16];\ns[t] += s[t + 8];",
)

# For each kind of site: its code, its name in a list, and what porter does with it.
_KINDS: dict[Kind, tuple[FindingKind, str, str]] = {
    "intrinsic": (WARP_INTRINSIC, "warp intrinsics", "porter keeps it to the caller's 32 lanes"),
    "lane-mask": (WARP_LANE_MASK, "32-bit lane masks", "porter gives it the caller's 32 lanes"),
    "builtin": (WARP_SIZE_QUERY, "`warpSize`", "porter makes it 32"),
    "host-query": (WARP_SIZE_QUERY, "the device's warp size", "porter makes it 32"),
    "constant": (WARP_SIZE_LITERAL, "warp-size constants", "it stays right, so leave it"),
    "literal": (WARP_SIZE_LITERAL, "literal warp sizes", "it stays right, so leave it"),
    "lockstep": (WARP_SYNCHRONOUS, "warp-synchronous memory", "porter orders the accesses"),
    "tile": (WARP_INTRINSIC, "tiles of 32 threads", "porter keeps it to the caller's 32 lanes"),
}
_TAKE_32_BITS = ("__popc", "__ffs", "__clz", "__brev")
_LONGEST_QUOTE = 50


@rule(languages=("cuda", "hip"), stage=Stage.SURVEY)
def warp_assumptions(unit: Unit) -> Iterator[Outcome]:
    grouped = find_sites(unit)
    is_hip = unit.language == "hip"
    if not grouped or (is_hip and _is_ported(unit)):
        return
    follows_wavefront = is_hip or wavefront_setting(unit)
    for body, sites in grouped.items():
        if body and "porter" in unit.source.names and "porter::" in body.compact:
            continue
        if follows_wavefront:
            yield from _left_alone(unit, body, [s for s in sites if _is_fixed_at_32(unit, s)])
        else:
            yield from _handled(unit, body, sites)


def _is_ported(unit: Unit) -> bool:
    """Whether HIP code has 32-thread warps, which no wavefront-wide name of HIP's disturbs."""
    if language_of_path(unit.path) == "hip":
        return False
    return bool(unit.files.visible.where(_includes_warp_support)) or not builtin_uses(unit)


def _includes_warp_support(source: Source) -> bool:
    return any(include.header.endswith(support.header_path("warp")) for include in source.includes)


def _is_fixed_at_32(unit: Unit, site: Site) -> bool:
    """Whether a site in code that follows the wavefront fails to follow it."""
    source = unit.source
    if site.kind == "lane-mask":
        return _is_cut_to_32_bits(unit, site.at.start)
    if site.kind == "intrinsic" and unit.language == "hip":
        call = source.call_at(site.at) if source.code_of(site.at).endswith("_sync") else None
        mask = call.arguments[0] if call and call.arguments else None
        return bool(mask and is_full_mask(unit, mask) and unit.semantic.value_of(mask) != -1)
    return site.kind in ("constant", "literal")


def _is_cut_to_32_bits(unit: Unit, value: int) -> bool:
    source, semantic = unit.source, unit.semantic
    before = source.skip_space_back(value) - 1
    if source.follows(value, "("):
        return source.word_before(before) in _TAKE_32_BITS
    if source.follows(value, ")"):
        types = semantic.types_named(Span((source.brackets.opening(before) or before) + 1, before))
    elif source.follows(value, "="):
        types = semantic.destination_of(value)
    else:
        return False
    return all(each.is_one_of(("int", "unsigned")) for each in types)


def _left_alone(unit: Unit, body: Body | None, sites: list[Site]) -> Iterator[Remark]:
    if body and sites and _has_logic(body):
        why = "porter does not edit HIP" if unit.language == "hip" else "it is left as it is"
        yield WARP_SIZE_ASSUMED.at(
            body.at,
            f"`{body.name}` assumes 32-thread warps ({_listed(sites)}), but HIP's shuffles, ballots"
            f" and `warpSize` span 64 lanes on gfx9, and {why}: derive these from `warpSize`, or"
            " give each shuffle a width of 32",
        )
    for site in sites:
        advice = "keep it in 64 bits" if site.kind in ("lane-mask", "intrinsic") else "check it"
        yield _note(unit, site, f"a gfx9 wavefront has 64 lanes, so {advice}")


def _handled(unit: Unit, body: Body | None, sites: list[Site]) -> Iterator[Remark]:
    outcome = f"porter keeps them at 32, two to a 64-lane wavefront, {ASSUMPTION_HOLDS}"
    widened: list[Span] = []
    if unit.settings.warp == "native" and body and body.function and not body.is_host:
        from porter.analysis.warp.native.plan import FilePlan

        verdict = FilePlan(unit).of(body.function)
        if isinstance(verdict, frozenset):
            widened = [edit.span for edit in verdict]
            outcome = (
                "porter widened it to the whole wavefront, which changes only the order of"
                " floating-point sums"
            )
        else:
            yield WARP_NOT_WIDENED.at(body.at, f"`{body.name}` keeps 32-thread warps: {verdict}")
    if body and _has_logic(body):
        message = f"`{body.name}` assumes 32-thread warps ({_listed(sites)}); {outcome}"
        yield WARP_SIZE_ASSUMED.at(body.at, message)
    for site in sites:
        is_widened = any(at.start < site.at.end and site.at.start < at.end for at in widened)
        yield _note(unit, site, "porter widened it" if is_widened else _KINDS[site.kind][2])


def _has_logic(body: Body) -> bool:
    """A macro that only names a number is a constant, and gets no warning of its own."""
    return bool(body.function) or body.unit.semantic.value_of(body.span) is None


def _listed(sites: list[Site]) -> str:
    return ", ".join(dict.fromkeys(_KINDS[site.kind][1] for site in sites))


def _note(unit: Unit, site: Site, outcome: str) -> Remark:
    quote = " ".join(unit.source.code_of(site.at).split())
    if len(quote) > _LONGEST_QUOTE:
        quote = quote[:_LONGEST_QUOTE] + "..."
    return _KINDS[site.kind][0].at(site.at, f"`{quote}` {site.what}; {outcome}")
