"""The calls of PyTorch's extension builder, and edits that add to their arguments."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from porter.analysis.python.flow import Flow
from porter.analysis.python.literals import STRINGS
from porter.analysis.python.module import PythonModule, argument
from porter.model import Edit, insertion

_PACKAGE = "torch.utils.cpp_extension"
_LISTS = (cst.List, cst.ListComp, cst.BinaryOperation, *STRINGS)  # a string, if it is appended
_LOOSE = (cst.IfExp, cst.BooleanOperation, cst.Lambda, cst.NamedExpr)


class Builder(NamedTuple):
    """`condition` tells that the called variable is `CUDAExtension`, if it may be another."""

    call: cst.Call
    is_load: bool
    condition: str = ""


def builders(module: PythonModule) -> list[Builder]:
    """Those that may build GPU code on ROCm, in order."""
    found = {builder.call: builder for builder in _builders(module)}
    return [found[call] for call in module.in_order(found) if not module.is_for_nvidia(call)]


def _builders(module: PythonModule) -> Iterator[Builder]:
    for call in module.find(cst.Call):
        name = _builder_name(module, call.func)
        if name == "CUDAExtension" or (name == "load" and not _is_for_cpu(module, call)):
            yield Builder(call, name == "load")
        elif isinstance(call.func, cst.Name | cst.IfExp) and not name:
            given = module.values.get(module.key(call.func), [call.func])
            values = (each for value in given for each in _choices(value))
            for gpu in (v for v in values if _builder_name(module, v) == "CUDAExtension"):
                called = module.text[slice(*module.outer_span(call.func))]
                yield Builder(call, False, f"{called} is {module.code(gpu)}")


def _choices(value: cst.BaseExpression) -> list[cst.BaseExpression]:
    return [value.body, value.orelse] if isinstance(value, cst.IfExp) else [value]


def _builder_name(module: PythonModule, node: cst.BaseExpression) -> str:
    package, _, name = module.qualified(node).rpartition(".")
    is_starred = not package and f"{_PACKAGE} import *" in module.text
    is_builder = name in ("CUDAExtension", "load") and (package == _PACKAGE or is_starred)
    return name if is_builder else ""


def _is_for_cpu(module: PythonModule, call: cst.Call) -> bool:
    sources = argument(call, "sources", 1)
    nodes = Flow(module).into([sources] if sources else [])
    written = "".join(module.code(node) for node in nodes if isinstance(node, STRINGS))
    return ".c" in written and ".cu" not in written and not argument(call, "with_cuda", None)


def appended(module: PythonModule, value: cst.BaseExpression, more: str) -> list[Edit]:
    """Adds the list `more` to a list of options, which may be `None`."""
    span = module.outer_span(value)
    if isinstance(value, cst.Name) and value.value == "None":
        return [Edit(span, more)]
    if isinstance(value, _LOOSE) and not value.lpar:
        return [insertion(span.start, "[*(("), insertion(span.end, f") or []), *{more}]")]
    if _may_be_none(module, value):
        return [insertion(span.start, "[*("), insertion(span.end, f" or []), *{more}]")]
    return [insertion(span.end, f" + {more}")]


def _may_be_none(module: PythonModule, value: cst.BaseExpression) -> bool:
    if isinstance(value, _LISTS):
        return False
    given = module.values.get(module.key(value), [])
    is_parameter = module.key(value) in module.parameters
    return is_parameter or not given or not all(isinstance(each, _LISTS) for each in given)


def new_item(module: PythonModule, within: cst.Call | cst.Dict, text: str) -> Edit:
    """One more argument or item, on a line of its own if the last one has."""
    items = within.args if isinstance(within, cst.Call) else within.elements
    if not items:
        return insertion(module.span(within).end - 1, text)
    last = items[-1]
    start, end = module.span(last).start, module.outer_span(last.value).end
    indent = module.text[module.text.rfind("\n", 0, start) + 1 : start]
    if indent.strip():
        return insertion(end, f", {text}")
    line_end = module.text.find("\n", end)
    rest = module.text[end:line_end].rstrip("\r")
    if isinstance(last.comma, cst.Comma) and rest.partition("#")[0].strip() == ",":
        return insertion(end + len(rest), f"\n{indent}{text},")
    return insertion(end, f",\n{indent}{text}")
