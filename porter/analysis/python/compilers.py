"""The calls that compile CUDA source, from `mappings/python/compilers.tsv`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from porter.analysis.python.module import PythonModule, argument
from porter.tables.python import COMPILERS


class Compilation(NamedTuple):
    call: cst.Call
    at_run_time: bool
    sources: list[cst.BaseExpression]
    bodies: list[cst.BaseExpression]
    options: list[cst.BaseExpression]


def compilations(module: PythonModule) -> Iterator[Compilation]:
    for call in module.find(cst.Call):
        name = module.qualified(call.func)
        if row := next((r for r in COMPILERS if re.search(rf"(?:^|\.){r.call}$", name)), None):
            backend = argument(call, "backend", None)
            is_rtc = row.compiler == "rtc" and not (backend and "nvcc" in module.code(backend))
            parts = (_arguments(call, listed) for listed in (row.source, row.body, row.options))
            yield Compilation(call, is_rtc, *parts)


def _arguments(call: cst.Call, listed: tuple[str, ...]) -> list[cst.BaseExpression]:
    places = (entry.partition(":") for entry in listed)
    found = (argument(call, keyword, int(at) if at else None) for keyword, _, at in places)
    return [value for value in found if value]
