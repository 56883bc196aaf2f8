"""The calls that compile CUDA source, from `mappings/python/compilers.tsv`."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from porter.analysis.python.module import PythonModule, argument
from porter.analysis.python.signs import compiler_of


class Compilation(NamedTuple):
    call: cst.Call
    at_run_time: bool
    sources: list[cst.BaseExpression]
    bodies: list[cst.BaseExpression]
    options: list[cst.BaseExpression]


def compilations(module: PythonModule) -> Iterator[Compilation]:
    rows = {call: compiler_of(module.qualified(call.func)) for call in module.find(cst.Call)}
    compilers = {call: row for call, row in rows.items() if row}
    for call in module.in_order(compilers):
        row, backend = compilers[call], argument(call, "backend", None)
        is_rtc = row.compiler == "rtc" and not (backend and "nvcc" in module.code(backend))
        parts = (_arguments(call, listed) for listed in (row.source, row.body, row.options))
        yield Compilation(call, is_rtc, *parts)


def _arguments(call: cst.Call, listed: tuple[str, ...]) -> list[cst.BaseExpression]:
    places = (entry.partition(":") for entry in listed)
    found = (argument(call, keyword, int(at) if at else None) for keyword, _, at in places)
    return [value for value in found if value]
