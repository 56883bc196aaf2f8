"""The shared memory of a function: its own arrays, and those of all that it calls."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from porter.caches import per_source
from porter.model import Span
from porter.project.index import Project
from porter.project.visible import VisibleFiles
from porter.semantic.branches import is_excluded
from porter.semantic.declarations import Declaration, parse_statement
from porter.semantic.model import Semantic
from porter.semantic.places import Place
from porter.semantic.signatures import definitions_in
from porter.semantic.values import Evaluator
from porter.syntax.masking import starts_of_word, words
from porter.syntax.outline import Function
from porter.syntax.source import Source
from porter.syntax.statements import statement_start
from porter.unit import Unit

KEYWORD = "__shared__"
# Past this many variables, the quick test is slower than following each kernel.
_MOST_ADDED_UP = 40

_OPTIONAL_CODE = re.compile(r"#\s*if(?:.*#\s*endif|.*)|\bif\s+constexpr.*", re.S)


class SharedVariable(NamedTuple):
    """`declaration` is `None` where it is not understood. `function` is `None` at file scope."""

    source: Source
    at: Span
    declaration: Declaration | None
    function: Function | None

    @property
    def is_dynamic(self) -> bool:
        declaration = self.declaration
        return bool(declaration and "extern" in declaration.specifiers)


class SharedUse(NamedTuple):
    """`least` adds up the static variables of known size; it is all of them if `complete`."""

    least: int = 0
    complete: bool = True
    dynamic: bool = False

    @property
    def static_bytes(self) -> int | None:
        return self.least if self.complete else None


@per_source
def shared_variables(source: Source) -> list[SharedVariable]:
    """The `__shared__` variables outside macro bodies."""
    found = []
    for at in source.occurrences(KEYWORD):
        if source.directive_at(at.start) or is_excluded(source, at.start):
            continue
        brackets = source.statement_brackets
        start = statement_start(brackets, at.start)
        statement = parse_statement(brackets, start, len(brackets.code))
        declared = [d for d in statement if d.name and KEYWORD in d.specifiers]
        function = source.function_at(at.start)
        found += [SharedVariable(source, d.at, d, function) for d in declared] or [
            SharedVariable(source, at, None, function)
        ]
    return found


@per_source
def _by_function(source: Source) -> dict[Function | None, list[SharedVariable]]:
    found: dict[Function | None, list[SharedVariable]] = {}
    for variable in shared_variables(source):
        found.setdefault(variable.function, []).append(variable)
    return found


@per_source
def _operators(source: Source) -> list[Function]:
    """The operators that have shared variables."""
    return [f for f in _by_function(source) if f and f.name.startswith("operator")]


def _is_called(name: str, code: str) -> bool:
    ends = (at + len(name) for at in starts_of_word(code, name, 0, len(code)))
    return any(code[end : end + 80].lstrip().startswith(("(", "<")) for end in ends)


class SharedMemory:
    def __init__(self, unit: Unit, evaluator: Evaluator) -> None:
        self.unit, self.evaluator = unit, evaluator
        self._known_callees: dict[str, list[tuple[Source, Function]]] = {}

    def size(self, variable: SharedVariable, place: Place | None = None) -> int | None:
        if not variable.declaration or variable.is_dynamic:
            return None
        here = Place(variable.source, variable.at.start, place.arguments if place else {})
        return self.evaluator.size(variable.declaration, here)

    def of(self, function: Function, place: Place) -> SharedUse:
        """`place` is in the function's file, and holds its template arguments."""
        least, complete, dynamic = 0, True, False
        own = _by_function(place.source).get(function, [])
        for variable in (*own, *self._reached(place.source, function)):
            kept = variable and self._is_kept(variable)
            if variable and (kept is False or variable.is_dynamic):
                dynamic |= kept is not False
                continue
            size = self.size(variable, place) if variable and kept else None
            least, complete = least + (size or 0), complete and size is not None
        return SharedUse(least, complete, dynamic)

    def may_exceed(self, limit: int) -> bool:
        """A quick test: whether all variables in sight, taken together, are over the limit."""
        holders = self.unit.files.visible.holding(KEYWORD)
        if len(holders) > _MOST_ADDED_UP:
            return True
        found = [shared_variables(source) for source in holders]
        if sum(map(len, found)) > _MOST_ADDED_UP:
            return True
        return sum(self.size(variable) or 0 for each in found for variable in each) > limit

    def _is_kept(self, variable: SharedVariable) -> bool | None:
        """Whether the variable is compiled whenever its function is; `None` if that is open."""
        source, function = variable.source, variable.function
        anchor = function.name_span.start if function else variable.at.start
        if "constexpr" in source.names:
            before = source.code_without_directives[anchor : variable.at.start]
            if before.count("{") - before.count("}") > 1 and re.search(r"if\s+constexpr", before):
                return None
        around = source.branches_at(variable.at.start)
        return self.evaluator.macros.takes(
            (chain, branch)
            for chain, branch in around
            if not (function and branch.body.holds(function.name_span))
        )

    @cached_property
    def _is_shared_elsewhere(self) -> bool:
        """Whether any shared variable stands outside a kernel, so that calls must be followed."""
        files = self.unit.files.around.holding(KEYWORD)
        return not files.all_pass(_is_only_in_kernels, self.unit.project)

    def _reached(self, source: Source, function: Function) -> Iterator[SharedVariable | None]:
        """The variables of all that the function names, with `None` for any that are in doubt."""
        if not function.body or not self._is_shared_elsewhere:
            return
        seen, files = {function.name, KEYWORD}, self.unit.files.around
        pending = [(source.code_of(function.body), True)]
        for code, reached in pending:
            names = set(words(code))
            has_options = "#" in code or "constexpr" in names
            always = set(words(_OPTIONAL_CODE.sub("", code))) if has_options else names
            for name in sorted(files.listed(names - seen, _leads)):
                seen.add(name)
                certain = reached and name in always
                macros = self.unit.files.macros(name)
                pending += [(macro.text, certain and len(macros) == 1) for macro in macros]
                yield from (None for macro in macros if KEYWORD in macro.text)
                if name not in self._known_callees:
                    self._known_callees[name] = self._callees(name)
                callees = self._known_callees[name]
                sure = certain and len(callees) == 1 and _is_called(name, code)
                for home, callee in callees:
                    pending.append((home.code_of(callee.body or callee.span), sure))
                    # Each instance of a template has variables of its own.
                    once = sure and not self._has_instances(home, callee, pending)
                    for variable in _by_function(home).get(callee, []):
                        yield variable if once or variable.is_dynamic else None
                at_file_scope = files.gather(_at_file_scope, name)
                for variable in at_file_scope:
                    yield variable if certain and len(at_file_scope) == 1 else None

    @staticmethod
    def _has_instances(source: Source, function: Function, callers: list[tuple[str, bool]]) -> bool:
        if not source.code_without_directives.startswith("template", function.span.start):
            return False
        return sum(words(code).count(function.name) for code, _ in callers) > 1

    def _callees(self, name: str) -> list[tuple[Source, Function]]:
        """The device functions of that name, or the operators and constructors of that class."""
        found, semantic = self.unit.files.around.gather(_callees_in, name), self.unit.semantic
        return [(s, f) for s, f in found if semantic.space(f, s) in ("device", "host-device")]


def _callees_in(source: Source, name: str) -> list[tuple[Source, Function]]:
    operators = [(source, f) for f in _operators(source) if f.scope[-1:] == (name,)]
    return definitions_in(source, name) + operators


def _at_file_scope(source: Source, name: str) -> list[SharedVariable]:
    variables = _by_function(source).get(None, [])
    return [each for each in variables if each.declaration and each.declaration.name == name]


@per_source
def _leads(source: Source) -> set[str]:
    """The names that may lead to a shared variable."""
    names = {*source.macros, *source.functions_by_name}
    names.update(*(function.scope[-1:] for function in _operators(source)))
    return names | {v.declaration.name for v in _by_function(source).get(None, []) if v.declaration}


def _is_only_in_kernels(source: Source, project: Project) -> bool:
    if any(source.macro_at(at.start) for at in source.occurrences(KEYWORD)):
        return False
    semantic = Semantic(VisibleFiles(source, project))
    return all(
        function and semantic.space(function) == "kernel" for function in _by_function(source)
    )
