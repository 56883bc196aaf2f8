"""Kernels that are written in Python: CuTe DSL and Numba CUDA."""

import re

from porter.analysis.python.items import PythonItem
from porter.syntax.source import Source

_CUTE = re.compile(r"\bcute\b")


def find_python_kernels(source: Source) -> list[PythonItem]:
    """In the order of the text; nothing if the file does not parse."""
    text = source.text
    if not ("cute" in text and _CUTE.search(text)) and not ("numba" in text and "cuda" in text):
        return []
    from porter.analysis.python.kernel_syntax import items_of
    from porter.analysis.python.module import parse

    module = parse(source)
    return items_of(module) if module else []
