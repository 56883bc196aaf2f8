"""Includes that PyTorch must translate, which it finds only as `#include` and one space."""

from collections.abc import Iterator

from porter.analysis.pytorch import includes_gpu_header, is_built_by_pytorch, is_gpu_header
from porter.model import Outcome, Span, replace
from porter.project.visible import seen_from
from porter.rules import rule
from porter.syntax.directives import Include
from porter.unit import Unit

_AS_PYTORCH_EXPECTS = "#include "


@rule("include", languages=("cuda", "cpp"))
def spaced_includes(unit: Unit) -> Iterator[Outcome]:
    for include in unit.source.includes:
        start = Span(include.span.start, include.written.start)
        written = unit.source.text_of(start)
        is_spaced = written != _AS_PYTORCH_EXPECTS and "".join(written.split()) == "#include"
        if is_spaced and _needs_translation(unit, include):
            reason = "PyTorch translates an include for ROCm only if it is spaced like this."
            yield replace(start, _AS_PYTORCH_EXPECTS, reason)


def _needs_translation(unit: Unit, include: Include) -> bool:
    if not (unit.embedded or is_built_by_pytorch(unit)):
        return False
    if own := unit.project.resolve(unit.path, include):
        return bool(seen_from(unit.project, [own]).where(includes_gpu_header))
    # c10's headers are translated by name, however the line is spaced.
    return is_gpu_header(include.header) and not include.header.startswith("c10/")
