"""Walking statements and calls."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from porter.analysis.warp.native.expressions import Expressions
from porter.analysis.warp.native.frames import Frame, Variables, Visit
from porter.analysis.warp.native.launches import Shape
from porter.analysis.warp.native.program import Definition, Program
from porter.analysis.warp.native.reductions import SCALAR, Recogniser, Reduction, statements_of
from porter.analysis.warp.native.values import UNIFORM, VARYING, Kind, Refusal, Value
from porter.syntax import nodes

if TYPE_CHECKING:
    from tree_sitter import Node

_MOST_STATEMENTS = 5000
_MOST_CALLS = 12
_MOST_TURNS = 5
# Scalars, CUDA's vectors, and a kernel's template parameters.
_WITHOUT_CONSTRUCTOR = re.compile(rf"(?:{SCALAR.pattern})[1-4]?|\w+::[A-Z]\w*")


class Walker(Expressions):
    """`visits` has each way in which a function was walked.

    `steps` tells how far a proof got, and `met_its_pattern` whether it saw what this walker is for,
    such as `for (i = lane; i < n; i += 32)`. They decide whose refusal is the one to report.
    """

    def __init__(self, program: Program, shape: Shape) -> None:
        super().__init__(program, shape)
        self.visits: dict[Definition, set[Visit]] = {}
        self.steps = self.reductions = self._calls = 0
        self.met_its_pattern = False
        # The largest block for which the proof holds, if there is one.
        self.most_threads: int | None = None

    @abstractmethod
    def reduce(self, value: Value, op: str, everywhere: bool, node: "Node") -> Value: ...

    @abstractmethod
    def special(self, node: "Node") -> bool:
        """Walks a statement that this kind of widening has a rule for. False if it has none."""

    @abstractmethod
    def leave(self, node: "Node") -> None:
        """A `return`, `break` or `continue` under the present guards."""

    @abstractmethod
    def memory(self, name: str, declaration: "Node") -> Value:
        """What the name of a shared variable or a local array stands for."""

    @abstractmethod
    def finish(self) -> None:
        """The checks that need the whole kernel."""

    def prove(self, kernel: Definition) -> None:
        self.frame = Frame(self.program, kernel, 0)
        given = self.shape.template_arguments
        self._bind_template([""] * len(self.frame.template_parameters) if given is None else given)
        for parameter in self.frame.parameters:
            name = nodes.declared_name(nodes.child(parameter, "declarator"))
            self._declare(name, parameter, Value(Kind.UNIFORM, name=name), parameter)
        self._run()
        if not self.reductions:
            raise Refusal(
                f"`{kernel.function.name}` has no whole-warp reduction in a form that porter knows"
            )
        self.finish()

    def _run(self) -> None:
        frame = self.frame
        self._statements(nodes.child(frame.node, "body").named_children)
        visit = Visit(frozenset(frame.edits), frozenset(frame.calls))
        self.visits.setdefault(frame.definition, set()).add(visit)

    def _bind_template(self, arguments: Sequence[int | str]) -> None:
        frame = self.frame
        for position, parameter in enumerate(frame.template_parameters):
            given = arguments[position] if position < len(arguments) else ""
            if "type_parameter" in parameter.type:
                name = (
                    nodes.text(parameter.named_children[0]) if parameter.named_child_count else ""
                )
                frame.type_arguments[name] = (
                    str(given) or f"{frame.definition.function.name}::{name}"
                )
            else:
                name = nodes.declared_name(nodes.child(parameter, "declarator"))
                default = parameter.child_by_field_name("default_value")
                number = self.number(default) if default and position >= len(arguments) else given
                frame.variables[name] = Value(
                    Kind.UNIFORM, number if isinstance(number, int) else None
                )

    def inline(self, call: "Node", definition: Definition) -> Value:
        caller, operands = self.frame, nodes.arguments(call)
        values = [self.value(operand) for operand in operands]
        function = nodes.child(call, "function")
        named = [
            n for n in nodes.descendants(function) if nodes.text(n) == definition.function.name
        ]
        lists = [n for n in nodes.descendants(function) if n.type == "template_argument_list"]
        given = [self._template_argument(n) for n in (lists[-1].named_children if lists else ())]
        frame = Frame(self.program, definition, len(self.guards))
        if self._calls > _MOST_CALLS or len(values) > len(frame.parameters) or not named:
            raise caller.refusal(call, "is a call that porter cannot follow")
        caller.calls.add(nodes.span(named[0]))
        self.frame, self._calls = frame, self._calls + 1
        self._bind_template(given)
        references = self._bind_parameters(values, len(given))
        self._run()
        result = self._result(call)
        self.frame, self._calls = caller, self._calls - 1
        for position, name in references:
            if frame.variables[name]._replace(type="") != values[position]._replace(
                type=""
            ) or values[position].kind in (Kind.UNIFORM, Kind.VARYING):
                if len(frame.results) > 1:
                    raise caller.refusal(call, "may change its argument on some paths only")
                self._set(nodes.unbracketed(operands[position]), frame.variables[name], call)
        return result

    def _template_argument(self, node: "Node") -> int | str:
        number = self.number(node)
        return self.frame.resolved(nodes.compact(node)) if number is None else number

    def _bind_parameters(self, values: list[Value], explicit: int) -> list[tuple[int, str]]:
        """Returns the position and name of each parameter that is a reference to a variable."""
        frame, references = self.frame, []
        deduced = list(frame.type_arguments)[explicit:]
        for position, parameter in enumerate(frame.parameters):
            default = parameter.child_by_field_name("default_value")
            value = values[position] if position < len(values) else self.value(default or parameter)
            written = nodes.compact(parameter.child_by_field_name("type"))
            if written in deduced and value.type not in ("", "literal"):
                frame.type_arguments[written] = value.type
            declarator = nodes.child(parameter, "declarator")
            self._declare(nodes.declared_name(declarator), parameter, value, parameter)
            is_constant = nodes.text(parameter).startswith("const") and "*" not in nodes.text(
                declarator
            )
            if "&" in nodes.text(declarator) and not is_constant and position < len(values):
                references.append((position, nodes.declared_name(declarator)))
        return references

    def _result(self, call: "Node") -> Value:
        frame = self.frame
        results = frame.results or [UNIFORM]
        result = results[0] if len(results) == 1 else self.computed(frame.node, *results)
        if len(results) > 1 and any(guard.kind != Kind.UNIFORM for guard in self.guards):
            result = self.computed(frame.node, result, VARYING)
        return self.converted(
            result, frame.written_type(frame.node), nodes.child(frame.node, "declarator")
        )

    def _declare(self, name: str, declaration: "Node", value: Value, node: "Node") -> None:
        self.frame.types[name] = self.frame.written_type(declaration)
        self.frame.variables.pop(name, None)
        self.assign(name, value, node)

    def _statements(self, statements: Sequence["Node"]) -> None:
        position = 0
        while position < len(statements):
            if reduction := self._recogniser().unrolled(statements[position : position + 5]):
                self._apply(reduction, statements[position])
                position += 5
            else:
                self.statement(statements[position])
                position += 1

    def _recogniser(self) -> Recogniser:
        frame = self.frame
        written = {resolved: name for name, resolved in frame.type_arguments.items()}

        def type_of(name: str) -> str:
            return written.get(frame.types.get(name, ""), frame.types.get(name, ""))

        return Recogniser(frame.unit, self.number, type_of)

    def _apply(self, reduction: Reduction, node: "Node") -> None:
        self.frame.edits += reduction.edits
        for name, (op, everywhere) in reduction.results.items():
            if name not in self.frame.types:
                raise self.frame.refusal(node, "reduces something that is not a local variable")
            self.reductions += 1
            self.assign(name, self.reduce(self.frame.variables[name], op, everywhere, node), node)

    def statement(self, node: "Node") -> None:
        self.steps += 1
        if self.steps > _MOST_STATEMENTS:
            raise Refusal("the kernel is too long to follow")
        if reduction := self._recogniser().loop(node):
            self._apply(reduction, node)
        elif self.special(node):
            pass
        elif node.type == "compound_statement":
            self.scoped(node)
        elif node.type == "declaration":
            self._declaration(node)
        elif node.type == "expression_statement":
            for expression in node.named_children:
                self.value(expression)
        elif node.type == "if_statement" and not nodes.child(node, "condition").child_by_field_name(
            "initializer"
        ):
            self.branch(node)
        elif node.type in ("for_statement", "while_statement", "do_statement"):
            self._loop(node)
        elif node.type in ("return_statement", "break_statement", "continue_statement"):
            self._jump(node)
        elif node.type not in ("alias_declaration", "type_definition", "static_assert_declaration"):
            self.unknown(node)

    def scoped(self, body: "Node") -> None:
        statements = statements_of(body)
        hidden = self.hide([s for s in statements if s.type == "declaration"])
        self._statements(statements)
        self.restore(hidden)

    def hide(self, declarations: list["Node"]) -> list[str]:
        """The names that a block declares. One that hides another is more than the walk tracks."""
        names = [
            nodes.declared_name(declarator)
            for declaration in declarations
            for declarator in declaration.children_by_field_name("declarator")
        ]
        for name in names:
            if name in self.frame.variables:
                raise self.frame.refusal(
                    declarations[0].parent or declarations[0], f"declares a second `{name}`"
                )
        return names

    def restore(self, names: list[str]) -> None:
        for name in names:
            self.frame.variables.pop(name, None)
            self.frame.types.pop(name, None)

    def _declaration(self, node: "Node") -> None:
        for declarator in node.children_by_field_name("declarator"):
            name, first = nodes.declared_name(declarator), declarator.child_by_field_name("value")
            is_array = "[" in nodes.text(declarator).partition("=")[0]
            if is_array or self.frame.is_shared(node) or nodes.text(node).startswith("static "):
                if first:
                    self.unknown(first)
                self.frame.variables[name] = self.memory(name, node)._replace(
                    type=self.frame.written_type(node)
                )
            else:
                value = self.value(first) if first else self._constructed(node, declarator)
                self._declare(name, node, value, declarator)

    def _constructed(self, declaration: "Node", declarator: "Node") -> Value:
        """A constructor may read `threadIdx`, and `int j(t);` parses as a function."""
        is_unset = declarator.type == "pointer_declarator" or (
            declarator.type == "identifier"
            and _WITHOUT_CONSTRUCTOR.fullmatch(self.frame.written_type(declaration))
        )
        return UNIFORM if is_unset else self.unknown(declaration)

    def branch(self, node: "Node") -> None:
        frame = self.frame
        guards = self.condition(nodes.child(node, "condition"))
        other = node.child_by_field_name("alternative")
        arms = nodes.child(node, "consequence"), other.named_children[0] if other else None
        before, after = frame.variables, []
        for guard, arm in zip(guards, arms, strict=True):
            frame.variables = dict(before)
            if arm:
                self.guards.append(guard)
                self.scoped(arm)
                self.guards.pop()
            after.append(frame.variables)
        frame.variables = self.merged(guards[0], *after)

    def merged(self, guard: Value, taken: Variables, other: Variables) -> Variables:
        return {
            name: value if value is other[name] else self.merge(guard, value, other[name])
            for name, value in taken.items()
            if name in other
        }

    def _loop(self, node: "Node") -> None:
        start = node.child_by_field_name("initializer")
        hidden = self.hide([start]) if start and start.type == "declaration" else []
        if start:
            self.statement(start) if start.type == "declaration" else self.value(start)
        self.repeat(node, node.child_by_field_name("condition"), node.child_by_field_name("update"))
        self.restore(hidden)

    def repeat(self, loop: "Node", test: "Node | None", update: "Node | None") -> None:
        """Walks a loop until nothing new is learnt. Every turn must need the same edits."""
        frame, outer_jumps = self.frame, self.frame.jumps
        turns = set()
        for _ in range(_MOST_TURNS):
            before, first_edit, frame.jumps = dict(frame.variables), len(frame.edits), []
            guard = self.plain(self.value(test), test) if test else UNIFORM
            self.guards.append(guard)
            self.scoped(nodes.child(loop, "body"))
            for jump in frame.jumps:
                frame.variables = self.merged(guard, frame.variables, jump)
            if update:
                self.value(update)
            self.guards.pop()
            frame.variables = self.merged(guard, frame.variables, before)
            turns.add(frozenset(frame.edits[first_edit:]))
            if frame.variables == before and len(turns) == 1:
                frame.jumps = outer_jumps
                return
        raise frame.refusal(loop, "changes, from turn to turn, how its values depend on the warp")

    def _jump(self, node: "Node") -> None:
        frame = self.frame
        if node.type != "return_statement":
            frame.jumps.append(dict(frame.variables))
        else:
            frame.results.append(
                self.value(node.named_children[0]) if node.named_child_count else UNIFORM
            )
            if node.parent == nodes.child(frame.node, "body"):
                return
            # Whatever follows runs on other paths only, so this cannot be the one result.
            frame.results.append(UNIFORM._replace(type="literal"))
        self.leave(node)
