"""A Python file that needs libcst: what its variables hold, and what its names stand for."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from porter.analysis.python.concrete import ConcreteTree, Parsed, parse
from porter.analysis.python.parsing import is_too_deep_for_libcst
from porter.analysis.python.survey import Survey, survey_of
from porter.caches import per_unit
from porter.model import Span
from porter.unit import Unit

_GROWS = ("append", "extend", "insert", "add")


class Parameter(NamedTuple):
    function: str
    name: str
    position: int | None


class PythonModule(ConcreteTree):
    """Names are followed without regard to scope or order: each stands for all its values."""

    def __init__(self, parsed: Parsed, survey: Survey) -> None:
        super().__init__(parsed)
        self.survey = survey

    @cached_property
    def imports(self) -> list[tuple[str, str, cst.ImportAlias]]:
        """The survey's imports, with libcst's nodes."""
        aliases = {self.span(alias).start: alias for alias in self.find(cst.ImportAlias)}
        survey = self.survey
        return [(name, full, aliases[survey.span(at).start]) for name, full, at in survey.imports]

    def qualified(self, node: cst.CSTNode) -> str:
        """As `Survey.qualified`."""
        parts = []
        while isinstance(node, cst.Attribute):
            parts.append(node.attr.value)
            node = node.value
        first = self.survey.meaning(node.value) if isinstance(node, cst.Name) else "?"
        return ".".join([first, *reversed(parts)])

    def is_for_one_platform(self, node: cst.CSTNode) -> bool:
        return self.survey.is_for_one_platform(self.span(node))

    def is_for_nvidia(self, node: cst.CSTNode) -> bool:
        return self.survey.is_for_nvidia(self.span(node))

    def outer_span(self, node: cst.BaseExpression) -> Span:
        """With its parentheses."""
        first, last = (node.lpar[0], node.rpar[-1]) if node.lpar else (node, node)
        return Span(self.span(first).start, self.span(last).end)

    def key(self, node: cst.CSTNode) -> str:
        """What `values` knows a variable, an attribute or a dictionary's item by."""
        if isinstance(node, cst.Attribute):
            return node.attr.value
        if isinstance(node, cst.Subscript):
            index = node.slice[0].slice
            if isinstance(index, cst.Index) and isinstance(index.value, cst.SimpleString):
                return f"[{index.value.raw_value}]"
        return node.value if isinstance(node, cst.Name) else ""

    @cached_property
    def values(self) -> dict[str, list[cst.BaseExpression]]:
        """For each key, what is assigned to it, added to it, or returned by that function."""
        pairs: list[tuple[str, cst.BaseExpression | None]] = []
        for assign in self.find(cst.Assign):
            pairs += [(self.key(target.target), assign.value) for target in assign.targets]
        for other in (*self.find(cst.AugAssign), *self.find(cst.AnnAssign)):
            assert isinstance(other, cst.AugAssign | cst.AnnAssign)
            pairs.append((self.key(other.target), other.value))
        for item in self.find(cst.DictElement):
            if isinstance(item.key, cst.SimpleString):
                pairs.append((f"[{item.key.raw_value}]", item.value))
        for call in self.find(cst.Call):
            function = call.func
            if isinstance(function, cst.Attribute) and function.attr.value in _GROWS and call.args:
                pairs.append((self.key(function.value), call.args[-1].value))
            elif self.key(function) == "dict":
                pairs += [(f"[{a.keyword.value}]", a.value) for a in call.args if a.keyword]
        pairs += [(each.name.value, each.default) for each in self.find(cst.Param)]
        pairs += [(f"{function}()", result.value) for function, result in self._returns()]
        found: dict[str, list[cst.BaseExpression]] = {}
        for key, value in pairs:
            if key and value:
                found.setdefault(key, []).append(value)
        return found

    @cached_property
    def parameters(self) -> dict[str, list[Parameter]]:
        """The parameters of the module's functions, by their names."""
        found: dict[str, list[Parameter]] = {}
        for function in self.find(cst.FunctionDef):
            listed = [*function.params.posonly_params, *function.params.params]
            placed = [each for each in listed if each.name.value not in ("self", "cls")]
            places = {each: index for index, each in enumerate(placed)}
            for each in (*placed, *function.params.kwonly_params):
                parameter = Parameter(function.name.value, each.name.value, places.get(each))
                found.setdefault(parameter.name, []).append(parameter)
        return found

    @cached_property
    def _calls(self) -> dict[str, list[cst.Call]]:
        found: dict[str, list[cst.Call]] = {}
        for call in self.find(cst.Call):
            found.setdefault(self.qualified(call.func).rpartition(".")[2], []).append(call)
        return found

    def passed_for(self, parameter: Parameter) -> list[cst.BaseExpression]:
        """What the module's calls give for a parameter of a function of that name."""
        calls = self._calls.get(parameter.function, [])
        given = (argument(call, parameter.name, parameter.position) for call in calls)
        return [value for value in given if value]

    def _returns(self) -> Iterator[tuple[str, cst.Return]]:
        """Each `return`, with the name of its function."""
        functions: dict[cst.CSTNode, str] = {}
        for node in self.nodes:
            if isinstance(node, cst.FunctionDef):
                functions[node] = node.name.value
            elif function := functions.get(self.parents[node]):
                functions[node] = function
                if isinstance(node, cst.Return):
                    yield function, node


def argument(call: cst.Call, keyword: str, position: int | None) -> cst.BaseExpression | None:
    for index, given in enumerate(call.args):
        if given.keyword.value == keyword if given.keyword else index == position:
            return given.value
    return None


@per_unit
def module_of(unit: Unit) -> PythonModule | None:
    """`None` if the file is not valid Python."""
    return read_module(survey_of(unit))


def read_module(survey: Survey | None) -> PythonModule | None:
    if not survey or is_too_deep_for_libcst(survey.tree):
        return None
    parsed = parse(survey.text)
    return PythonModule(parsed, survey) if parsed else None
