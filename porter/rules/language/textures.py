"""Texture and surface access, on targets that have no image hardware."""

from collections.abc import Iterator

from porter.model import Code, Outcome
from porter.rules import rule
from porter.unit import Unit

NO_TEXTURES = Code(
    "no-textures",
    "error",
    "The code reads a texture or a surface, and a target has no hardware for that.",
    "gfx942 and gfx950 have no image instructions, so HIP refuses these calls there. gfx90a and"
    " Radeon GPUs have them.",
    "Read from an ordinary pointer, and do any clamping and filtering in code; or port for a"
    " target that has textures.",
    "out[i] = tex2D<float>(image, u, v);",
)

_SHAPES = ("1D", "2D", "3D", "1DLayered", "2DLayered", "Cubemap", "CubemapLayered")
_ACCESSES = (
    "tex1Dfetch",
    "tex2Dgather",
    *(f"tex{shape}{kind}" for shape in _SHAPES for kind in ("", "Lod", "Grad")),
    *(f"surf{shape}{kind}" for shape in _SHAPES for kind in ("read", "write")),
)


@rule(*_ACCESSES, languages=("cuda", "hip"))
def textures(unit: Unit) -> Iterator[Outcome]:
    lacking = ", ".join(t.name for t in unit.settings.targets if "images" not in t.features)
    for call in unit.calls(_ACCESSES) if lacking else ():
        name = unit.source.text_of(call.name)
        if not unit.ownership.declarations(name):
            yield NO_TEXTURES.at(
                call.name,
                f"`{name}` does not exist on {lacking}, which has no texture hardware; use a plain"
                " pointer and do any clamping and filtering in code",
            )
