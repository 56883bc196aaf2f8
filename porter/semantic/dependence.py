"""Whether code rests on a template's parameter, so that its meaning waits for an instance."""

import re

from porter.model import Span
from porter.semantic.bindings import Binding
from porter.semantic.names import Names
from porter.syntax.source import Source

# A name that is no member of what stands before it.
_FIRST_NAME = re.compile(r"(?<![\w.$])(?<!::)(?<!->)(?<!:: )[A-Za-z_$][\w$]*")
_MOST_DEPTH = 50


class Dependence:
    def __init__(self, names: Names) -> None:
        self.names = names
        self._known: dict[tuple[Source, Span], bool] = {}

    def holds(self, code: str, source: Source, offset: int, depth: int = 0) -> bool:
        found = (self.names.lookup(name, source, offset) for name in _FIRST_NAME.findall(code))
        return any(self._is_dependent(each, depth) for bindings in found for each in bindings)

    def _is_dependent(self, binding: Binding, depth: int) -> bool:
        source, declaration = binding.source, binding.declaration
        if binding.is_parameter:
            function = source.function_at(binding.at.start)
            if not function or binding.at.start < function.name_span.start:
                return True
        # Outside its template, what a name was declared with has been given arguments.
        is_inside = binding.reach or binding.is_member
        if not is_inside or declaration.record or binding.function or depth > _MOST_DEPTH:
            return False
        key = (source, binding.at)
        if key not in self._known:
            self._known[key] = False  # ends aliases of each other
            is_deduced = declaration.type == "auto"
            code = declaration.initialiser if is_deduced else declaration.type
            self._known[key] = self.holds(code, source, binding.at.start, depth + 1)
        return self._known[key]
