"""Kernels that are written in Python: CuTe DSL and Numba CUDA."""

import re

from porter.analysis.python.items import PythonItem
from porter.analysis.python.kernel_syntax import items_of
from porter.analysis.python.survey import read_survey, survey_of
from porter.syntax.source import Source
from porter.unit import Unit

_CUTE = re.compile(r"\bcute\b")


def find_python_kernels(source: Source) -> list[PythonItem]:
    """In the order of the text; nothing if the file does not parse."""
    survey = read_survey(source.text) if _may_hold_kernels(source.text) else None
    return items_of(survey) if survey else []


def kernels_of(unit: Unit) -> list[PythonItem]:
    """The same, without parsing again what the port has parsed."""
    survey = survey_of(unit) if _may_hold_kernels(unit.source.text) else None
    return items_of(survey) if survey else []


def _may_hold_kernels(text: str) -> bool:
    return bool("cute" in text and _CUTE.search(text)) or ("numba" in text and "cuda" in text)
