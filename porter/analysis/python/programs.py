"""NVIDIA's programs in the commands that a Python file runs."""

import re
from collections.abc import Iterator

import libcst as cst

from porter.analysis.builds import codes
from porter.analysis.python.flow import Flow
from porter.analysis.python.literals import STRINGS
from porter.analysis.python.module import PythonModule
from porter.analysis.python.signs import PROGRAM, RUNS_A_COMMAND, program_advice
from porter.model import Remark

_FIRST_WORD = re.compile(rf"\w*[\"']*{PROGRAM.pattern}")


def programs(module: PythonModule, but: str = "") -> Iterator[Remark]:
    advice = program_advice()
    calls = (c for c in module.find(cst.Call) if RUNS_A_COMMAND.fullmatch(module.qualified(c.func)))
    nodes = Flow(module).into([call.args[0].value for call in calls if call.args])
    joins = (n for n in nodes if isinstance(n, cst.Call) and module.key(n.func) == "join")
    for node in [*nodes, *(join.args[-1].value for join in joins if join.args)]:
        if isinstance(node, STRINGS) and not module.is_for_one_platform(node):
            first = _FIRST_WORD.match(module.code(node))
            if first and first[1] in advice and first[1] != but:
                message = f"{first[1]} is NVIDIA's: {advice[first[1]]}"
                yield codes.TOOL.at(module.span(node), message)
