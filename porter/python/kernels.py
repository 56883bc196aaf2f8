"""Kernels that are written in Python: CuTe DSL and Numba CUDA."""

import re
from typing import Literal, NamedTuple

from porter.model import Span
from porter.syntax.source import Source

_CUTE = re.compile(r"\bcute\b")

Kind = Literal[
    "cute-kernel", "cute-jit", "cute-struct", "cute-layout", "numba-kernel", "numba-device"
]


class PythonItem(NamedTuple):
    """A struct's `parameters` are its fields. `shape` and `stride` are a layout's, as written.

    A layout is named after the variable that it is assigned to, or else after the call.
    """

    kind: Kind
    name: str
    span: Span
    name_span: Span
    decorator: Span | None = None
    parameters: tuple[str, ...] = ()
    shape: str | None = None
    stride: str | None = None


def find_python_kernels(source: Source) -> list[PythonItem]:
    """In the order of the text; nothing if the file does not parse."""
    text = source.text
    if not ("cute" in text and _CUTE.search(text)) and not ("numba" in text and "cuda" in text):
        return []
    from porter.python.kernel_syntax import items_of
    from porter.python.module import parse

    module = parse(source)
    return items_of(module) if module else []
