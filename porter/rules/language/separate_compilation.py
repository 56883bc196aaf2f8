"""Device functions that one unit calls and another defines."""

import posixpath
from collections.abc import Iterator

from porter.buildfiles.mentions import build_mentions
from porter.caches import per_source
from porter.languages import is_header, language_of_path
from porter.model import FindingKind, Outcome
from porter.rules import rule
from porter.syntax.source import Source
from porter.unit import Unit

SEPARATE_COMPILATION = FindingKind(
    "separate-compilation",
    "error",
    "Device code calls a function that another unit defines.",
    "hipcc links device code unit by unit unless it is given `-fgpu-rdc`, so even `hipcc -c` fails"
    " with an undefined symbol. Where the project's build files ask nvcc for the same, porter"
    " translates that, and this is only a warning.",
    "Compile with `-fgpu-rdc`, and link with `-fgpu-rdc --hip-link`.",
    "extern __device__ float helper(float);\n__global__ void k(float* p) { *p = helper(*p); }",
)

_ASKS_FOR_IT = (
    r"(?i)\s--?(?:dc|rdc|device-c|relocatable-device-code|fgpu-rdc)\b|SEPARABLE_COMPILATION"
)


@per_source
def _names(source: Source, defined: bool) -> frozenset[str]:
    return frozenset(f.name for f in source.outline.functions if (f.body is not None) == defined)


@rule("__global__", "__device__")
def separate_compilation(unit: Unit) -> Iterator[Outcome]:
    source, visible = unit.source, unit.files.visible
    if is_header(unit.path) or unit.embedded:
        return
    for home in visible:
        undefined = _names(home, False) & source.names
        for function in home.outline.functions if undefined else ():
            name = function.name
            if (
                function.body
                or name not in undefined
                or unit.space(function, home) not in ("device", "host-device")
            ):
                continue
            if any(name in _names(other, True) for other in visible) or unit.tables.name(name):
                continue
            calls = (at for at in source.occurrences(name) if at != function.name_span)
            at = next((at for at in calls if unit.space_at(at.start) in ("kernel", "device")), None)
            if at and unit.is_free(at.start) and (definer := _definer(unit, name)):
                is_handled = build_mentions(unit.project, unit.path, _ASKS_FOR_IT)
                yield SEPARATE_COMPILATION.at(
                    at,
                    f"`{name}` is defined in {definer}, so this unit compiles only with -fgpu-rdc"
                    + (
                        "; the ported build files pass it"
                        if is_handled
                        else "; add it to the build"
                    ),
                    "warning" if is_handled else "error",
                )
                return


def _definer(unit: Unit, name: str) -> str | None:
    """A unit in the same folder or next door that defines the function."""
    folder = posixpath.dirname(unit.path)
    for prefix in dict.fromkeys((folder, posixpath.dirname(folder))):
        near = sorted(p for p in unit.project.paths if p.startswith(prefix) and p != unit.path)
        for path in [p for p in near if language_of_path(p) == "cuda" and not is_header(p)][:200]:
            if name.encode() in (unit.project.read(path) or b""):
                other = unit.project.source(path)
                if other and name in _names(other, True):
                    return path
    return None
