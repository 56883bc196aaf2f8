"""PTX listings that a tree holds as files."""

from collections.abc import Iterator

from porter.model import FindingKind, Remark, Span
from porter.rules import rule
from porter.unit import Unit

PTX_LISTING = FindingKind(
    "ptx-listing",
    "warning",
    "The tree holds a PTX listing, which AMD GPUs cannot load.",
    "A program that loads it, with cuModuleLoad or the like, fails when it runs. If the file is"
    " only left over from a build, it does no harm.",
    "Port the CUDA source that it came from, and build a code object with `hipcc --genco`.",
)
PTX_LISTING_INSTRUCTION = FindingKind(
    "ptx-listing-instruction",
    "note",
    "An instruction in a PTX listing depends on the warp size or on NVIDIA's hardware.",
    "It shows what the source, its templates and its headers rely on.",
    "Check the source line that the message names. `porter ptx FILE` lists them by kernel.",
    "shfl.sync.down.b32 %r2, %r1, 16, 31, -1;",
)


@rule(languages=("ptx",))
def ptx_listing(unit: Unit) -> Iterator[Remark]:
    from porter.analysis.ptx.concerns import concerns_by_function, totals
    from porter.analysis.ptx.listing import is_listing, read_listing, readable_name

    items = read_listing(unit.source.text)
    if not is_listing(items):
        return
    message = "AMD GPUs cannot load PTX: port its source and build that with `hipcc --genco`."
    yield PTX_LISTING.at(Span(0, 0), f"{message} {totals(items)}")
    verbs = {"warp": "depends on the warp size", "nvidia": "is NVIDIA's own", "unknown": "is new"}
    for name, found in concerns_by_function(items).items():
        for concern, _, start in found:
            place = f" at {concern.place}" if concern.place else ""
            function = readable_name(concern.function or name)
            message = f"`{concern.what}` in `{function}`{place} {verbs[concern.kind]}."
            at = Span(start, start + len(concern.what))
            yield PTX_LISTING_INSTRUCTION.at(at, f"{message} {concern.advice}".strip())
