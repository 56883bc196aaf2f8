"""Recognising CuTe DSL's and Numba's decorators and layouts, under any import alias."""

import re
from collections.abc import Iterator

import libcst as cst

from porter.analysis.python.items import Kind, PythonItem
from porter.analysis.python.module import PythonModule, argument
from porter.model import Span

_CUTE = re.compile(r"(?:cutlass\.)?cute\.(?:core\.)?(\w+)")
_CUTE_KINDS: dict[str, Kind] = {"kernel": "cute-kernel", "jit": "cute-jit", "struct": "cute-struct"}


def items_of(module: PythonModule) -> list[PythonItem]:
    return sorted([*_definitions(module), *_layouts(module)], key=lambda item: item.span)


def _cute_name(module: PythonModule, node: cst.CSTNode) -> str:
    match = _CUTE.fullmatch(module.qualified(node))
    return match[1] if match else ""


def _definitions(module: PythonModule) -> Iterator[PythonItem]:
    for decorator in module.find(cst.Decorator):
        definition = module.parents[decorator]
        kind = _kind(module, decorator.decorator)
        if kind and isinstance(definition, cst.FunctionDef | cst.ClassDef):
            at = module.span(decorator)
            span = Span(module.span(definition.decorators[0]).start, module.span(definition).end)
            name, parameters = definition.name, tuple(_parameters(definition))
            yield PythonItem(kind, name.value, span, module.span(name), at, parameters)


def _kind(module: PythonModule, decorator: cst.BaseExpression) -> Kind | None:
    call = decorator if isinstance(decorator, cst.Call) else None
    function = call.func if call else decorator

    def option(keyword: str) -> str:
        value = argument(call, keyword, None) if call else None
        return module.code(value).strip("\"'") if value else ""

    name = module.qualified(function)
    if name == "numba.cuda.jit":
        return "numba-device" if option("device") == "True" else "numba-kernel"
    if name in ("numba.vectorize", "numba.guvectorize") and option("target") == "cuda":
        return "numba-kernel"
    return _CUTE_KINDS.get(_cute_name(module, function))


def _parameters(definition: cst.FunctionDef | cst.ClassDef) -> Iterator[str]:
    if isinstance(definition, cst.FunctionDef):
        given = definition.params
        listed = (*given.posonly_params, *given.params, given.star_arg, *given.kwonly_params)
        names = (p.name.value for p in (*listed, given.star_kwarg) if isinstance(p, cst.Param))
        yield from (name for name in names if name != "self")
        return
    for line in definition.body.body:
        for statement in line.body if isinstance(line, cst.SimpleStatementLine) else [line]:
            if isinstance(statement, cst.AnnAssign) and isinstance(statement.target, cst.Name):
                yield statement.target.value


def _layouts(module: PythonModule) -> Iterator[PythonItem]:
    for call in module.find(cst.Call):
        function = _cute_name(module, call.func)
        if function not in ("make_layout", "make_ordered_layout"):
            continue
        parent = module.parents[call]
        name: cst.CSTNode = call.func
        if isinstance(parent, cst.Assign):
            name = parent.targets[0].target
        elif isinstance(parent, cst.AnnAssign):
            name = parent.target
        shape = argument(call, "shape", 0)
        stride = argument(call, "stride", 1) if function == "make_layout" else None
        written = [module.tree.code_for_node(part) if part else None for part in (shape, stride)]
        shown = [text and " ".join(text.split()) for text in written]
        spans = module.span(call), module.span(name)
        yield PythonItem("cute-layout", module.code(name), *spans, None, (), *shown)
