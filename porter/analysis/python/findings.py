"""What is left for a person in Python: NVIDIA's packages, kernels and programs."""

import re
from collections.abc import Iterator

import libcst as cst

from porter.analysis.builds import codes as build_codes
from porter.analysis.builds.script_findings import tool_advice
from porter.analysis.python import codes
from porter.analysis.python.kernel_syntax import items_of
from porter.analysis.python.literals import STRINGS
from porter.analysis.python.module import PythonModule
from porter.analysis.python.options import is_for_one_platform
from porter.model import Remark
from porter.tables.python import PACKAGES
from porter.unit import Unit

_WARP_USE = re.compile(r"\b(?:shfl\w*|shuffle\w*|\w+_sync|warpsize|laneid|lane_idx|warp_\w+)\b")
_TENSOR_CORES = re.compile(r"(?i)\b\w*(?:mma|tma|tcgen05|ldmatrix|cpasync)\w*\b")
_RUNS = re.compile(r"subprocess\.\w+|os\.(?:system|popen)|shutil\.which|.*\bspawn")
_WHAT_IT_TAKES = {
    "cute-kernel": "is a CuTe DSL kernel: rewrite it in Triton,"
    " or in HIP with its layouts as index arithmetic",
    "numba-kernel": "is a Numba CUDA kernel: run it with numba-hip, or rewrite it in HIP",
    "numba-device": "is a Numba CUDA device function: port it with the kernels that call it",
}


def packages(unit: Unit, module: PythonModule) -> Iterator[Remark]:
    rows = {row.module: row for row in PACKAGES}
    used: list[tuple[str, cst.CSTNode]] = [(full, alias) for _, full, alias in module.imports]
    if "numba" in module.text:
        used += [(module.qualified(node), node) for node in module.find(cst.Attribute)]
    reported = set()
    for name, node in used:
        known = [key for key in rows if f"{name}.".startswith(f"{key}.")]
        key = max(known, key=len, default="")
        if not key or key in reported or _is_own(unit, key) or is_for_one_platform(module, node):
            continue
        reported.add(key)
        severity = rows[key].severity
        if severity == "error" and any(isinstance(n, cst.Try) for n in module.ancestors(node)):
            severity = "warning"  # the program can do without it
        yield codes.PACKAGE.at(module.span(node), rows[key].advice, severity)


def _is_own(unit: Unit, package: str) -> bool:
    ends = (f"/{package}.py", f"/{package}/__init__.py")
    return any(f"/{path}".endswith(ends) for path in unit.project.paths)


def kernels(module: PythonModule) -> Iterator[Remark]:
    for item in items_of(module):
        if item.kind in _WHAT_IT_TAKES:
            message = f"{item.name} {_WHAT_IT_TAKES[item.kind]}"
            body = module.text[item.name_span.end : item.span.end]
            if warp := _WARP_USE.search(body):
                message += f"; {warp[0]} assumes 32-thread warps"
            if item.kind == "cute-kernel" and (hardware := _TENSOR_CORES.search(body)):
                message += f"; {hardware[0]} needs NVIDIA hardware, so see rocWMMA"
            yield codes.KERNEL.at(item.name_span, message)


def programs(module: PythonModule) -> Iterator[Remark]:
    """NVIDIA's programs in the commands that the file runs."""
    advice = {**tool_advice(), "nvcc": "run hipcc, with its own options"}
    calls = (call for call in module.find(cst.Call) if _RUNS.fullmatch(module.qualified(call.func)))
    commands = [call.args[0].value for call in calls if call.args]
    nodes = module.flowing_into(commands)
    joins = (n for n in nodes if isinstance(n, cst.Call) and module.key(n.func) == "join")
    for node in [*nodes, *(join.args[-1].value for join in joins if join.args)]:
        if isinstance(node, STRINGS) and not is_for_one_platform(module, node):
            first = re.match(r"\w*[\"']+\s*(?:[^\s\"']*/)?([\w+-]+)[\s\"']", module.code(node))
            if first and first[1] in advice:
                message = f"{first[1]} is NVIDIA's: {advice[first[1]]}"
                yield build_codes.TOOL.at(module.span(node), message)
