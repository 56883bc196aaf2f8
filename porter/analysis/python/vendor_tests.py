"""What a Python condition says under PyTorch's build for ROCm, or for CUDA."""

import ast
import re
from collections.abc import Callable

_NAMES_ROCM = re.compile(r"(?i)rocm|(?<![a-z])hip(?![a-z])")
_DENIES = re.compile(r"(?i)(?<![a-z])(?:no|not|non|without|disabled?|skip)(?![a-z])")
_VERSIONS = {"torch.version.hip": True, "torch.version.cuda": False}
_ON_LINUX = {"sys.platform": "linux", "os.name": "posix", "platform.system": "Linux"}
_DEEPEST = 20


class Platform:
    """`qualified` spells a dotted name in full. `first_value` is what a variable starts as."""

    def __init__(
        self,
        is_rocm: bool,
        qualified: Callable[[ast.expr], str],
        first_value: Callable[[str], ast.expr | None],
    ) -> None:
        self.is_rocm = is_rocm
        self._qualified, self._first_value = qualified, first_value
        self._variables: dict[str, bool | None] = {}

    def truth(self, test: ast.expr, depth: int = 0) -> bool | None:
        """`None` if it may be either."""
        if depth > _DEEPEST:
            return None
        match test:
            case ast.UnaryOp(ast.Not(), operand) | ast.Compare(
                operand, [ast.Is() | ast.Eq()], [ast.Constant(None)]
            ):
                truth = self.truth(operand, depth + 1)
                return None if truth is None else not truth
            case ast.Call(ast.Name("bool"), [operand]) | ast.Compare(
                operand, [ast.IsNot() | ast.NotEq()], [ast.Constant(None)]
            ):
                return self.truth(operand, depth + 1)
            case ast.Compare(system, [ast.Eq() | ast.NotEq() as sign], [ast.Constant(str(name))]):
                asked = self._qualified(system.func if isinstance(system, ast.Call) else system)
                if self.is_rocm and asked in _ON_LINUX:
                    return (name == _ON_LINUX[asked]) == isinstance(sign, ast.Eq)
            case ast.BoolOp(operator, operands):
                return self._joined(isinstance(operator, ast.Or), operands, depth + 1)
            case ast.Name() | ast.Attribute():
                return self._named(test, depth + 1)
        return None

    def _joined(self, is_or: bool, operands: list[ast.expr], depth: int) -> bool | None:
        if is_or and self._qualified(operands[-1]) in _VERSIONS and len(operands) == 2:
            called = self._qualified(operands[0].func) if isinstance(operands[0], ast.Call) else ""
            if called in ("os.getenv", "os.environ.get"):  # overrides the number, not the vendor
                operands = operands[1:]
        truths = {self.truth(operand, depth) for operand in operands}
        return is_or if is_or in truths else None if None in truths else not is_or

    def _named(self, node: ast.Name | ast.Attribute, depth: int) -> bool | None:
        if (full := self._qualified(node)) in _VERSIONS:
            return _VERSIONS[full] == self.is_rocm
        name = node.id if isinstance(node, ast.Name) else node.attr
        if name not in self._variables:
            self._variables[name] = None
            value = self._first_value(name)
            truth = self.truth(value, depth) if value else None
            if truth is None and _NAMES_ROCM.search(name) and not _DENIES.search(name):
                truth = self.is_rocm
            self._variables[name] = truth
        return self._variables[name]
