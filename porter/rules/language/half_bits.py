"""Braced lists for `__half_raw`. CUDA's holds bits; HIP's is a union that starts with a number."""

from collections.abc import Iterator

from porter.model import Change, Outcome, Span, insertion
from porter.rules import rule
from porter.semantic.types import Type
from porter.unit import Unit

_ONE, _PAIR = ("__half_raw", "__nv_half_raw"), ("__half2_raw", "__nv_half2_raw")
_REASON = "HIP would take this for the half's value, and not for its bits."


def _is_raw(given: Type) -> bool:
    return given.is_one_of((*_ONE, *_PAIR))


@rule(languages=("cuda", "cpp"))
def half_bits(unit: Unit) -> Iterator[Outcome]:
    source, semantic = unit.source, unit.semantic
    if not unit.files.mentioning(*_ONE, *_PAIR):
        return
    for braces in semantic.lists:
        for raw in semantic.filled_by(braces, _is_raw):
            items, is_pair = raw.items, raw.types[0].name in _PAIR
            if not items or not all(map(_is_raw, raw.types)) or not unit.is_free(items[0].start):
                continue
            if source.code[items[0].start] in ".{" or not all(
                _is_bits(unit, each) for each in items
            ):
                continue
            forms = [(f".{axis} = {{.x = ", "}") if is_pair else (".x = ", "") for axis in "xy"]
            edits = [
                insertion(offset, text)
                for item, form in zip(items, forms, strict=False)
                for offset, text in zip(item, form, strict=True)
                if text
            ]
            if raw.brace is None:
                edits = [insertion(items[0].start, "{"), *edits, insertion(items[-1].end, "}")]
            yield Change(items[0], _REASON, edits)


def _is_bits(unit: Unit, item: Span) -> bool:
    """Anything but a half, or a raw one, that is copied."""
    types = unit.semantic.types_of(item)
    if all(each.name for each in types):
        return all(each.is_arithmetic for each in types)
    code = unit.source.code_of(item)
    return "short" in code or "half" not in code
