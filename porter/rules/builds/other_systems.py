"""Build systems that porter does not translate: one finding for each file that mentions CUDA."""

import re
from collections.abc import Iterator

from porter.analysis.builds.codes import UNTRANSLATED
from porter.languages import is_autoconf, is_meson
from porter.model import Outcome, Span, requirement
from porter.rules import rule
from porter.unit import Unit

_CUDA_WORD = r"(?i)(?<![a-z])(?:nvcc|cuda|cudart|cudacompile)(?![a-z])"
# These sit beside a project's real build, often by the dozen.
_SECONDARY = r"(?i)\.(?:vcxproj|bat)$|(?:^|/)dockerfile[^/]*$"


@rule(languages=("build",))
def other_system(unit: Unit) -> Iterator[Outcome]:
    source, keep_cuda = unit.source, unit.settings.keep_cuda
    is_secondary = re.search(_SECONDARY, unit.path)
    if is_meson(unit.path) or is_autoconf(unit.path):
        return
    if keep_cuda and (is_secondary or unit.path.endswith(".json")):  # they still serve NVIDIA
        return
    for word in re.finditer(_CUDA_WORD, source.text):
        line = source.text_of(source.line_at(word.start()))
        if not line.lstrip().startswith(("#", "//", "dnl", "--")):
            message = (
                "porter does not translate this kind of build file; compile the .cu files with"
                " hipcc --offload-arch=TARGET, and link ROCm's libraries"
            )
            if unit.path.endswith(".json"):
                message = "presets are not ported; the project now reads CMAKE_HIP_ variables"
            elif keep_cuda:
                message = (
                    "porter adds no switch to this kind of build file; for AMD, have it run"
                    " porter_support/bin/nvcc, and host compilers as `nvcc --host g++`"
                )
                yield requirement(Span(*word.span()), "build:nvcc")
            yield UNTRANSLATED.at(Span(*word.span()), message, "note" if is_secondary else None)
            return
