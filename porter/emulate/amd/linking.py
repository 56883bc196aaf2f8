"""Give the device code of all source files one name space, apart from the host's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from porter.emulate.amd import ir
from porter.emulate.amd.intrinsics import runtime_functions
from porter.emulate.call_graph import INDIRECT

_STRING_OR_GLOBAL = re.compile(rf'"[^"]*"|@({ir.NAME})')
_LOCAL_LINKAGE = re.compile(r"(?:define )?(?:private|internal) ")


def is_shared(variable: str) -> bool:
    return re.match(r"(?:\w+ )*addrspace\(3\) ", variable) is not None


def is_declaration(variable: str) -> bool:
    return variable.startswith(("external ", "extern_weak "))


def source_name(name: str) -> str:
    """The name that a symbol had before `link`."""
    return name.strip('"').split(".", 2)[2]


def undefined_symbols(module: ir.Module) -> list[str]:
    variables = [n for n, v in module.variables.items() if is_declaration(v) and not is_shared(v)]
    functions = [
        name
        for name in module.declarations
        if not name.startswith("llvm.") and name not in runtime_functions()
    ]
    return variables + functions


def link(modules: dict[int, ir.Module], relocatable: bool) -> list[str]:
    """Rename each symbol after the file that defines it. Returns those that none defines."""
    exported: dict[str, int] = {}
    for unit, module in modules.items():
        module.variables = {n: v for n, v in module.variables.items() if not n.startswith("llvm.")}
        for name, text in _definitions(module).items():
            if relocatable and not _LOCAL_LINKAGE.match(text) and not is_shared(text):
                exported.setdefault(name, unit)
    missing = []
    for unit, module in modules.items():
        undefined = undefined_symbols(module)
        declared = module.variables | module.declarations
        missing += [n for n in undefined if n not in exported and "extern_weak " not in declared[n]]
        owners = dict.fromkeys([*module.variables, *module.functions, *undefined], unit)
        owners |= {name: exported[name] for name in undefined if name in exported}
        for name, text in list(module.variables.items()):  # an inline variable exists once
            if (
                exported.get(name, unit) != unit
                and not _LOCAL_LINKAGE.match(text)
                and " alias " not in text
            ):
                owners[name] = exported[name]
                module.variables[name] = "external global i8"
        _rename(module, {name: _qualified(name, owner) for name, owner in owners.items()})
    return missing


def _definitions(module: ir.Module) -> dict[str, str]:
    variables = {name: text for name, text in module.variables.items() if not is_declaration(text)}
    return variables | {name: function.header for name, function in module.functions.items()}


def _qualified(name: str, unit: int) -> str:
    return f'"device.{unit}.{name[1:]}' if name.startswith('"') else f"device.{unit}.{name}"


def substitute(text: str, replacement: Callable[[str], str | None]) -> str:
    """Replace references to globals, but nothing inside a string."""
    if "@" not in text:
        return text
    return _STRING_OR_GLOBAL.sub(
        lambda found: (found[1] and replacement(found[1])) or found[0], text
    )


def substitute_in(
    instruction: ir.Instruction, replacement: Callable[[str], str | None]
) -> ir.Instruction:
    operands = substitute(instruction.operands, replacement)
    if operands == instruction.operands:
        return instruction
    return replace(instruction, operands=operands)


def _rename(module: ir.Module, names: dict[str, str]) -> None:
    references = {old: f"@{new}" for old, new in names.items()}.get
    module.variables = {names[n]: substitute(v, references) for n, v in module.variables.items()}
    module.declarations = {
        names.get(n, n): substitute(d, references) for n, d in module.declarations.items()
    }
    module.functions = {names[name]: function for name, function in module.functions.items()}
    for name, function in module.functions.items():
        function.name, function.header = name, substitute(function.header, references)
        for block in function.blocks:
            block.instructions = [substitute_in(line, references) for line in block.instructions]


def reference_graph(modules: Iterable[ir.Module]) -> dict[str, set[str]]:
    """What each function calls, and which variables it names."""
    graph: dict[str, set[str]] = defaultdict(set)
    for module in modules:
        for name, text in module.variables.items():
            graph[name if " alias " in text else INDIRECT].update(ir.globals_in(text))
        for function in module.functions.values():
            for instruction in function.instructions():
                names = ir.globals_in(instruction.operands)
                graph[function.name].update(names)
                call = instruction.call
                if call and call.callee.startswith("%"):
                    graph[function.name].add(INDIRECT)
                elif call and call.callee:
                    names = names[1:]
                graph[INDIRECT].update(
                    n for n in names if n in module.functions or n in module.declarations
                )
    return graph
