"""Structs with a 32-byte vector, which CUDA aligns to 16 bytes and HIP to 32."""

from collections.abc import Iterator

from porter.model import FindingKind, Outcome
from porter.rules import Stage, rule
from porter.semantic.layouts import member_offsets
from porter.semantic.places import Place
from porter.unit import Unit

STRUCT_LAYOUT = FindingKind(
    "struct-layout",
    "warning",
    "A struct is laid out in another way than under CUDA.",
    "HIP aligns `double4`, `long4` and their kin to 32 bytes, and CUDA to 16. Files, messages and"
    " code that were made for the old offsets and size no longer fit.",
    "If the layout matters, put the vector first and pad the struct to a multiple of 32 bytes, or"
    " use an array of four numbers.",
    "struct Particle { int id; double4 position; };",
)

_WIDE = ("double4", "long4", "ulong4", "longlong4", "ulonglong4")
_IN_CUDA, _IN_HIP = 16, 32


@rule(languages=("cuda", "cpp"), stage=Stage.SURVEY)
def wide_vectors(unit: Unit) -> Iterator[Outcome]:
    source, semantic = unit.source, unit.semantic
    if not unit.files.mentioning(*_WIDE) or not unit.sees_toolkit:
        return
    for region in source.outline.regions:
        if region.kind not in ("struct", "class"):
            continue
        members = semantic.members_in(region)
        wide = [
            member
            for member in members
            if member
            and not member.indirection
            and any(
                each.base.is_one_of(_WIDE) and not each.pointers
                for each in semantic.types_declared(member)
            )
        ]
        if not wide:
            continue
        place = Place(source, region.body.start)
        old, new = (
            member_offsets(semantic.sizes, members, place, most) for most in (_IN_CUDA, _IN_HIP)
        )
        if old != new or (old is None and len(wide) < len(members)):
            change = (
                f"has {new[-1]} bytes, not {old[-1]}"
                if old and new and old[-1] != new[-1]
                else "may change"
            )
            yield STRUCT_LAYOUT.at(
                wide[0].at,
                f"HIP aligns `{wide[0].name}` to 32 bytes and CUDA to 16, so this struct {change};"
                " check files and code that rest on its layout",
            )
