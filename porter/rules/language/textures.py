"""Textures and surfaces: targets that lack them, and where HIP's take other forms."""

from collections.abc import Iterator

from porter.model import FindingKind, Outcome, Span, replace
from porter.rules import Stage, rule
from porter.rules.codes import API_DIFFERS, NO_EQUIVALENT
from porter.unit import Unit

NO_TEXTURES = FindingKind(
    "no-textures",
    "error",
    "The code reads a texture or a surface, and a target has no hardware for that.",
    "gfx942 and gfx950 have no image instructions, so HIP refuses these calls there. gfx90a and"
    " Radeon GPUs have them.",
    "Read from an ordinary pointer, and do any clamping and filtering in code; or port for a"
    " target that has textures.",
    "out[i] = tex2D<float>(image, u, v);",
)

# Each shape, with the number of its coordinates.
_SHAPES = {
    "1D": 1,
    "2D": 2,
    "3D": 3,
    "1DLayered": 2,
    "2DLayered": 3,
    "Cubemap": 3,
    "CubemapLayered": 4,
}
_SURFACES = {f"surf{shape}{kind}": n for shape, n in _SHAPES.items() for kind in ("read", "write")}
_HANDLES = ("cudaTextureObject_t", "cudaSurfaceObject_t", "CUtexObject", "CUsurfObject")
_ACCESSES = (
    "tex1Dfetch",
    "tex2Dgather",
    *(f"tex{shape}{kind}" for shape in _SHAPES for kind in ("", "Lod", "Grad")),
    *_SURFACES,
)


@rule(*_ACCESSES, languages=("cuda", "hip"), stage=Stage.SURVEY)
def textures(unit: Unit) -> Iterator[Outcome]:
    lacking = ", ".join(t.name for t in unit.settings.targets if "images" not in t.features)
    for call in unit.calls(_ACCESSES) if lacking else ():
        name = unit.source.text_of(call.name)
        if not unit.semantic.resolve(call.name):
            yield NO_TEXTURES.at(
                call.name,
                f"`{name}` does not exist on {lacking}, which has no texture hardware; use a plain"
                " pointer and do any clamping and filtering in code",
            )


@rule(*_SURFACES)
def surface_calls(unit: Unit) -> Iterator[Outcome]:
    """HIP's take no boundary mode, and give a value only through a pointer."""
    source = unit.source
    for call in unit.calls(_SURFACES):
        name, arguments = source.text_of(call.name), call.arguments
        if not arguments or source.code.endswith("porter::", 0, call.name.start):
            continue
        mode = source.code_of(arguments[-1])
        has_mode = "BoundaryMode" in mode or len(arguments) == _SURFACES[name] + 3
        has_mode = has_mode and ";" not in source.code_of(call.inside)
        if has_mode and len(arguments) > 1:
            dropped = Span(arguments[-2].end, arguments[-1].end)
            yield replace(dropped, "", "HIP's surface calls take no boundary mode.")
            if mode != "cudaBoundaryModeTrap":
                yield API_DIFFERS.at(
                    arguments[-1], "HIP has no boundary mode; keep the coordinates in range in code"
                )
        if name.endswith("read") and len(arguments) - has_mode == _SURFACES[name] + 1:
            reason = f"HIP's {name} gives its value through a pointer."
            yield replace(call.name, f"porter::{name}", reason, [f"surfaces:{name}"])


@rule()
def handles_as_integers(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if not unit.files.visible.holding(*_HANDLES):
        return

    def is_bitwise(handle: Span) -> bool:
        is_other = source.precedes(handle.end, "&&", "||", ">>>")
        return source.precedes(handle.end, ">>", "<<", "&", "|", "^") and not is_other

    reported = set()
    for handle in unit.semantic.expressions_of(_HANDLES, is_bitwise):
        written = source.code_of(handle)
        key = (source.function_at(handle.start), written)
        # After a cast it is a number, and a stream prints a pointer too.
        if key not in reported and not source.follows(handle.start, ")", "<<"):
            reported.add(key)
            yield NO_EQUIVALENT.at(
                handle,
                f"`{written}` is an integer in CUDA and a pointer in HIP; convert it with"
                " reinterpret_cast<uintptr_t>, and back the same way",
            )
