"""Where the values of Python expressions come from."""

import libcst as cst

from porter.analysis.python.module import PythonModule


class Flow:
    """Gives each expression once, however often it is asked, so shared variables cost nothing.

    Options are also followed through parameters, and not out of code that ROCm never runs.
    """

    def __init__(self, module: PythonModule, of_options: bool = False) -> None:
        self.module, self._of_options = module, of_options
        self._given: set[cst.BaseExpression] = set()
        self._followed: set[str] = set()

    def into(self, roots: list[cst.BaseExpression]) -> list[cst.BaseExpression]:
        """`roots`, and every expression whose value may become part of them, in no order."""
        found, pending = [], list(roots)
        while pending:
            node = pending.pop()
            if node not in self._given:
                self._given.add(node)
                found.append(node)
                if not (self._of_options and self.module.is_for_nvidia(node)):
                    pending += self._sources(node)
        return found

    def _values(self, key: str) -> list[cst.BaseExpression]:
        if key in self._followed:
            return []
        self._followed.add(key)
        parameters = self.module.parameters.get(key, []) if self._of_options else []
        passed = (value for each in parameters for value in self.module.passed_for(each))
        return [*self.module.values.get(key, []), *passed]

    def _sources(self, node: cst.BaseExpression) -> list[cst.BaseExpression]:
        module = self.module
        if isinstance(node, cst.BinaryOperation):
            is_template = isinstance(node.operator, cst.Modulo)
            return [node.left] if is_template else [node.left, node.right]
        if isinstance(node, cst.BooleanOperation):
            return [node.left, node.right]
        if isinstance(node, cst.IfExp):
            return [node.body, node.orelse]
        if isinstance(node, cst.List | cst.Tuple):
            return [element.value for element in node.elements]
        if isinstance(node, cst.FormattedString):
            fields = (p for p in node.parts if isinstance(p, cst.FormattedStringExpression))
            return [field.expression for field in fields]
        if not isinstance(node, cst.Call):
            return self._values(module.key(node))
        name, arguments = module.key(node.func), [a.value for a in node.args if not a.keyword]
        if f"{name}()" in module.values:
            return [*self._values(f"{name}()"), *arguments]
        if name in ("list", "tuple", "dedent", "Template", "join", "bytes", "str"):
            return arguments[:1]
        if name in ("get", "pop") and arguments and isinstance(arguments[0], cst.SimpleString):
            return [*self._values(f"[{arguments[0].raw_value}]"), *arguments[1:]]
        if isinstance(node.func, cst.Attribute):
            is_function = module.qualified(node.func) == "str.encode"
            return arguments[:1] if is_function else [node.func.value]
        return []
