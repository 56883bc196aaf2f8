"""Signs in a survey of what needs libcst: edits, and following values through variables."""

import ast
import re

from porter.analysis import pytorch
from porter.analysis.builds.script_findings import tool_advice
from porter.analysis.python.survey import Survey
from porter.tables.python import COMPILERS, Compiler
from porter.unit import Unit

GPU_WORDS = ("__global__", "__device__")
RUNS_A_COMMAND = re.compile(r"subprocess\.\w+|os\.(?:system|popen)|shutil\.which|.*\bspawn")
# A file that calls one of those, under any alias, says one of these.
_COMMAND_WORDS = ("subprocess", "system", "popen", "shutil", "spawn")
# From the quote that opens a command, to its program.
PROGRAM = re.compile(r"[\"']\s*+(?:[^\s\"']*/)?([\w+-]++)(?=[\s\"'])")

_COMPILING_CALLS = tuple(re.split(r"\W", row.call)[-1] for row in COMPILERS)


def compiler_of(function: str) -> Compiler | None:
    """The row for the qualified name of a function that compiles CUDA source."""
    if not function.endswith(_COMPILING_CALLS):
        return None
    return next((row for row in COMPILERS if re.search(rf"(?:^|\.){row.call}$", function)), None)


def program_advice() -> dict[str, str]:
    return {**tool_advice(), "nvcc": "run hipcc, with its own options"}


def may_hold_source(survey: Survey) -> bool:
    """Whether the file compiles strings, or has one that may define GPU code."""
    if any(compiler_of(survey.qualified(call.func)) for call in survey.calls(*_COMPILING_CALLS)):
        return True
    if survey.is_respelled:  # which loses the text of f-strings
        return any(word in survey.text for word in GPU_WORDS)
    nodes = list(survey.near(*GPU_WORDS))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    values = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
    texts = (repr(value) for value in values if isinstance(value, str | bytes))
    return any(word in text for text in texts for word in GPU_WORDS)


def may_run_programs(survey: Survey) -> bool:
    """Whether the file runs commands, and has a string that starts with a program of NVIDIA's."""
    if not any(word in survey.text for word in _COMMAND_WORDS):
        return False
    named = {program for program in program_advice() if program in survey.text}
    if not named or named.isdisjoint(PROGRAM.findall(survey.text)):
        return False
    calls = (node for node in ast.walk(survey.tree) if isinstance(node, ast.Call))
    return any(RUNS_A_COMMAND.fullmatch(survey.qualified(call.func)) for call in calls)


def builds_extension(unit: Unit, survey: Survey) -> bool:
    """Whether the file calls PyTorch's builder, or holds options for one that does."""
    imports_torch = any(full.startswith("torch") for _, full, _ in survey.imports)
    return (imports_torch and "cpp_extension" in survey.text) or holds_build_options(unit)


def holds_build_options(unit: Unit) -> bool:
    text = unit.source.text
    if "extra_cuda_cflags" in text:
        return True
    has_options = any(start in text for start in ('"-', "'-", '"cu', "'cu"))
    if not has_options or not pytorch.scripts(unit.project):
        return False
    from porter.analysis.python.option_sources import leads_by_module

    return unit.path in leads_by_module(unit.project)


def runs_own_compiler(survey: Survey) -> bool:
    """Whether the file is a `setup.py` that runs nvcc without PyTorch's builder."""
    if "cpp_extension" in survey.text or "nvcc" not in PROGRAM.findall(survey.text):
        return False
    packages = {full.partition(".")[0] for _, full, _ in survey.imports}
    return not packages.isdisjoint(("setuptools", "distutils")) and bool(survey.calls("setup"))
