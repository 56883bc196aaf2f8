"""PyTorch's `CUDA_HOME`, which is `None` on ROCm. Most scripts then build without kernels."""

import re
from collections import Counter
from collections.abc import Iterator

import libcst as cst

from porter.analysis.python.blocks import places_around
from porter.analysis.python.module import PythonModule
from porter.analysis.python.options import ON_ROCM
from porter.model import Change, insertion, replace

_EXTENSIONS = "torch.utils.cpp_extension"
_CUDA_HOME = f"{_EXTENSIONS}.CUDA_HOME"
_RUNS_NVCC = re.compile(r"""bin\W{1,6}nvcc|["']nvcc["']\s*\)""")
_REASON = "On ROCm, PyTorch gives the toolkit's place as ROCM_HOME."

Use = cst.Name | cst.Attribute


def cuda_home(module: PythonModule) -> Iterator[tuple[Change, cst.CSTNode]]:
    """Each change, with the code whose new form tests for ROCm."""
    if "ROCM_HOME" in module.text or "HIP_HOME" in module.text:
        return
    uses = _uses(module)
    # Where `None` also keeps the script from running nvcc, only the other tests may change.
    tests = [use for use in uses if isinstance(places_around(module, use)[0].statement, cst.If)]
    deciding = _deciding_to_build(module, uses)
    guards_nvcc = bool(_RUNS_NVCC.search(module.text) and set(tests) - set(deciding))
    uses = deciding if guards_nvcc else uses
    names = {use.value for use in uses if isinstance(use, cst.Name)}
    for local, full, alias in module.imports:
        line = module.parents[module.parents[alias]]
        if full == _CUDA_HOME and local in names and isinstance(line, cst.SimpleStatementLine):
            lines = [f"from {_EXTENSIONS} import ROCM_HOME"]
            lines += [] if guards_nvcc else [f"{local} = ROCM_HOME if {ON_ROCM} else {local}"]
            yield _lines_after(module, line, lines), line
    for use in uses:
        if guards_nvcc or isinstance(use, cst.Attribute):
            package = f"{module.code(use.value)}." if isinstance(use, cst.Attribute) else ""
            new = f"({package}ROCM_HOME if {ON_ROCM} else {module.code(use)})"
            yield replace(module.span(use), new, _REASON), use


def _uses(module: PythonModule) -> list[Use]:
    names = {local for local, full, _ in module.imports if full == _CUDA_HOME}
    found: list[Use] = [
        attribute
        for attribute in module.find(cst.Attribute)
        if attribute.attr.value == "CUDA_HOME" and module.qualified(attribute) == _CUDA_HOME
    ]
    for name in module.find(cst.Name):
        parent = module.parents[name]
        is_label = name in (getattr(parent, "attr", None), getattr(parent, "keyword", None))
        if name.value in names and not is_label:
            found.append(name)
    unread = cst.AssignTarget | cst.ImportAlias | cst.AsName
    reads = (use for use in found if not isinstance(module.parents[use], unread))
    return module.in_order(use for use in reads if not module.is_for_nvidia(use))


def _deciding_to_build(module: PythonModule, uses: list[Use]) -> list[Use]:
    """The tests whose branches build or give up, and have no other use for the variable."""
    around = {use: [place.statement for place in places_around(module, use)] for use in uses}
    counts = Counter(statement for statements in around.values() for statement in statements)
    return [use for use in uses if counts[around[use][0]] == 1 and _decides(module, around[use][0])]


def _decides(module: PythonModule, statement: cst.CSTNode) -> bool:
    words = set(re.findall(r"\w+", module.code(statement)))
    return bool(words & {"if", "assert"} and words & {"CUDAExtension", "raise", "assert", "exit"})


def _lines_after(module: PythonModule, line: cst.CSTNode, lines: list[str]) -> Change:
    span, text = module.span(line), module.text
    at = span.end + len(re.split(r"[\r\n]", text[span.end : span.end + 1000])[0])
    indent = re.split(r"[\r\n]", text[max(span.start - 200, 0) : span.start])[-1]
    return Change(span, _REASON, [insertion(at, "".join(f"\n{indent}{x}" for x in lines))])
