"""Texture and surface handles: one integer type in CUDA, and two kinds of pointer in HIP."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from porter.model import Change, Outcome, insertion
from porter.rules import rule
from porter.syntax.operands import is_whole_value
from porter.unit import Unit

_KINDS = {"Texture": "tex", "Surface": "surf"}
_REASON = "In HIP, each kind of handle has a type of its own."
_INTEGERS = ("unsigned long long", "unsigned long")


@rule(
    "cudaSurfaceObject_t",
    "cudaTextureObject_t",
    "cudaCreateTextureObject",
    "cudaCreateSurfaceObject",
    "cudaDestroyTextureObject",
    "cudaDestroySurfaceObject",
)
def handles(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for kind, prefix in _KINDS.items():
        others = [*_INTEGERS, *(f"cuda{other}Object_t" for other in _KINDS if other != kind)]
        fetches = source.names_starting(
            *(prefix + shape for shape in ("1D", "2D", "3D", "Cubemap"))
        )
        for call in unit.calls([f"cudaCreate{kind}Object", f"cudaDestroy{kind}Object", *fetches]):
            name = source.code_of(call.name)
            index = int(
                "write" in name or (source.precedes(call.inside.start, "&") and "read" in name)
            )
            if len(call.arguments) <= index:
                continue
            handle, stars = call.arguments[index], int("Create" in name)
            types = unit.semantic.types_of(handle)
            if all(each.name in others and each.depth == stars for each in types):
                cast = f"(hip{kind}Object_t{'*' * stars})"
                is_plain = source.code_of(handle).lstrip("&").isidentifier()
                edits = [insertion(handle.start, cast if is_plain else f"{cast}(")]
                edits += [] if is_plain else [insertion(handle.end, ")")]
                yield Change(handle, _REASON, edits)


@rule()
def handles_passed_on(unit: Unit) -> Iterator[Outcome]:
    """To the project's own functions and variables."""
    source, semantic = unit.source, unit.semantic
    if not unit.files.visible.holding("cudaSurfaceObject_t"):
        return
    for given, wanted in permutations(_KINDS):
        for value in semantic.expressions_of(
            [f"cuda{given}Object_t"], partial(is_whole_value, source)
        ):
            places = semantic.destination_of(value.start)
            if all(each.is_one_of([f"cuda{wanted}Object_t"]) for each in places):
                yield Change(value, _REASON, [insertion(value.start, f"(hip{wanted}Object_t)")])
