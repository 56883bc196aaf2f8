"""NVRTC's options, in the strings of a file that compiles kernels at run time."""

import re
from collections.abc import Iterator

from porter.model import FindingKind, Outcome, Span
from porter.rules import rule
from porter.tables.api import NVRTC_OPTIONS
from porter.unit import Unit

NVRTC_OPTION = FindingKind(
    "nvrtc-option",
    "warning",
    "A string holds an NVRTC option that hipRTC does not accept.",
    "porter does not change strings. The port builds, and then fails to compile its kernels when it"
    " runs.",
    "Replace or remove the option as the message says.",
    'const char* options[] = {"--use_fast_math"};',
)

_OPTION = re.compile(r'"(--?[A-Za-z][\w-]*(?:=[\w.]*)?)')


@rule("nvrtcCompileProgram")
def nvrtc_options(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for match in _OPTION.finditer(source.text):
        if source.code[match.start()] != '"':
            continue
        for row in NVRTC_OPTIONS:
            if re.fullmatch(row.pattern, match[1]):
                message = f"hipRTC does not accept `{match[1]}`. {row.advice}"
                yield NVRTC_OPTION.at(Span(*match.span(1)), message)
                break
