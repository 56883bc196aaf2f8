"""Give the PTX of all source files one name space, apart from the host's."""

from collections import defaultdict
from collections.abc import Iterator

from porter.emulate.call_graph import INDIRECT
from porter.emulate.nvidia.flow import Flow
from porter.emulate.nvidia.instructions.control import callee_of
from porter.emulate.nvidia.ptx import Function, Instruction, Module, Symbol
from porter.emulate.nvidia.variables import referred_names

SYSTEM_CALLS = {
    name: f"system_{name.lstrip('_')}" for name in ("vprintf", "malloc", "free", "__assertfail")
}
# Launches from the device, and other work of NVIDIA's device runtime.
_DEVICE_RUNTIME = ("cuda", "__cuda", "cnp")

Definition = Function | Symbol


class Linked:
    """`labels` are the definitions' names in C++."""

    def __init__(self, modules: dict[int, Module], relocatable: bool) -> None:
        self.modules = modules
        self.labels: dict[Definition, str] = {}
        self._exported: dict[str, Definition] = {}
        for unit, module in modules.items():
            for definition in definitions(module):
                self.labels[definition] = f"porter_ptx_{unit}_{len(self.labels)}"
                if relocatable and definition.linkage:
                    self._exported.setdefault(definition.name, definition)
        self.flows = {f: Flow(f) for module in modules.values() for f in module.functions.values()}

    def resolve(self, unit: int, name: str, symbol: Symbol | None) -> Definition | None:
        """`symbol` is what the name means in its scope, if anything."""
        module = self.modules[unit]
        own = symbol or module.functions.get(module.aliases.get(name, name))
        if own is None or own.linkage:
            own = self._exported.get(name, own)
        return own if own in self.labels else None

    def callee(self, unit: int, call: Instruction) -> str:
        """Its label, or nothing for a function of the system's."""
        name = callee_of(call).text
        symbol = call.scope.get(name)
        found = self.resolve(unit, name, symbol)
        return self.labels[found] if found else INDIRECT if symbol else ""

    def missing(self) -> Iterator[str]:
        for unit, module in self.modules.items():
            for name in sorted(module.external_functions - SYSTEM_CALLS.keys()):
                if not name.startswith(_DEVICE_RUNTIME) and not self.resolve(unit, name, None):
                    yield name
            for name, variable in module.variables.items():
                if not self.resolve(unit, name, variable):
                    yield name

    def reference_graph(self) -> dict[str, set[str]]:
        """What each function calls, and which variables it names."""
        graph: dict[str, set[str]] = defaultdict(set)
        for unit, module in self.modules.items():
            for variable in module.variables.values():
                named = (self.resolve(unit, name, None) for name in referred_names(variable))
                graph[INDIRECT] |= {self.labels[function] for function in named if function}
            for function in module.functions.values():
                self._add_references(unit, function, graph)
        return graph

    def _add_references(self, unit: int, function: Function, graph: dict[str, set[str]]) -> None:
        own = graph[self.labels[function]]
        for instruction in self.flows[function].instructions:
            if instruction.opcode == "call":
                own.add(self.callee(unit, instruction))
                continue
            for name in (name for operand in instruction.operands for name in operand.names()):
                symbol = instruction.scope.get(name)
                found = (
                    None if symbol and symbol.space == "reg" else self.resolve(unit, name, symbol)
                )
                if found:
                    (graph[INDIRECT] if isinstance(found, Function) else own).add(
                        self.labels[found]
                    )


def definitions(module: Module) -> Iterator[Definition]:
    """Its functions, and the variables that outlive a call."""
    inner = (variable for function in module.functions.values() for variable in function.variables)
    for variable in (*module.variables.values(), *inner):
        is_dynamic_shared = variable.space == "shared" and not variable.size
        if variable.space not in ("param", "local") and (
            variable.linkage != "extern" or is_dynamic_shared
        ):
            yield variable
    yield from module.functions.values()
