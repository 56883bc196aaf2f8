"""Turn the compiler's AMDGPU modules into modules for the CPU."""

import re
from collections import defaultdict
from collections.abc import Iterable

from porter.emulate import ir, linking
from porter.emulate.emitter import Emitter
from porter.emulate.instructions import flatten_pointers, rewrite_instruction
from porter.emulate.intrinsics import declaration, runtime_functions
from porter.emulate.lockstep import add_sites, needs_sites
from porter.emulate.shared_memory import Placement, place_shared_variables, pointer
from porter.emulate.tables import SymbolTable, program_table, unsupported_stubs
from porter.targets import Target

_LINKAGE = re.compile(
    r"\b(?:private|internal|weak|weak_odr|linkonce|linkonce_odr|available_externally|common"
    r"|dso_local|hidden|protected|amdgpu_kernel|externally_initialized) "
)
_VARIABLE_TAIL = re.compile(r', (?:comdat(?:\([^)]*\))?|section "[^"]*"|![\w.]+ !\d+)| #\d+$')
# A large frame must touch each page on its way down, or it could step over the end of its stack.
_FUNCTION_ATTRIBUTES = 'nounwind "probe-stack"="inline-asm"'


def retarget(
    modules: dict[int, ir.Module], target: Target, library_calls: Iterable[str]
) -> list[str]:
    """The text of a host module for each linked device module, and one that ties them together."""
    graph = linking.reference_graph(modules.values())
    synchronising = _synchronising(modules.values(), graph)
    shared, window_size = place_shared_variables(modules.values())
    texts, symbols, last_site = [], [], 0
    for unit, module in modules.items():
        table = SymbolTable(unit)
        for function in module.functions.values():
            if function.name in synchronising:
                last_site = add_sites(function, synchronising, last_site)
            if function.is_kernel:
                group = re.search(r" (#\d+)", function.header)
                used = sorted(linking.reachable([function.name], graph) & shared.keys())
                table.add_kernel(
                    function,
                    module.attributes[group[1]] if group else "",
                    [shared[name] for name in used],
                    function.name in synchronising,
                )
        texts.append(_host_module(module, shared, table))
        symbols += table.symbols
    program = [*program_table(target, symbols, window_size), *unsupported_stubs(library_calls)]
    return [*texts, "\n".join(program)]


def _synchronising(modules: Iterable[ir.Module], graph: dict[str, set[str]]) -> set[str]:
    """The functions in which a lane may wait for another, and all that lead to them."""
    direct = [
        function.name
        for module in modules
        for function in module.functions.values()
        if needs_sites(function)
    ]
    callers: dict[str, set[str]] = defaultdict(set)
    for caller, callees in graph.items():
        for callee in callees:
            callers[callee].add(caller)
    return linking.reachable(direct, callers)


def _host_module(module: ir.Module, shared: dict[str, Placement], table: SymbolTable) -> str:
    addresses = {name: pointer(placement.address) for name, placement in shared.items()}.get
    out = Emitter()
    lines = [flatten_pointers(line) for line in module.types]
    for name, text in module.variables.items():
        host_text = linking.substitute(_host_variable(text), addresses)
        lines.append(f"@{name} = {host_text}")
        if not re.match(r"private |external |.*?\balias ", text[:100]):
            table.add_variable(name, host_text)
    for function in module.functions.values():
        lines.append(f"define hidden {_signature(function.header)} {_FUNCTION_ATTRIBUTES} {{")
        for block in function.blocks:
            out.lines = [f"{block.label}:"] if block.label else []
            for instruction in block.instructions:
                rewrite_instruction(linking.substitute(instruction, addresses), out)
            lines += out.lines
        lines.append("}")
    declarations = {
        ir.first_global(flatten_pointers(text)): f"declare {_signature(text)}"
        for name, text in module.declarations.items()
        if not name.startswith("llvm.amdgcn.")
    }
    declarations |= out.declarations
    declarations |= {name: declaration(function) for name, function in runtime_functions().items()}
    return "\n".join([*lines, *declarations.values(), *out.constants, *table.lines])


def _signature(header: str) -> str:
    """Without linkage, and without attributes: the GPU's, and promises that fibers break."""
    at = header.index("@")
    end = ir.bracketed(header, header.index("(", at))[1]
    result = _LINKAGE.sub("", header[header.index(" ") + 1 : at])
    return flatten_pointers(result + header[at:end])


def _host_variable(text: str) -> str:
    # Strings, at the odd places, stay as they are.
    pieces = re.split(r'((?<= c)"[^"]*")', text)
    pieces[::2] = [_VARIABLE_TAIL.sub("", flatten_pointers(piece)) for piece in pieces[::2]]
    head, kind, rest = re.split(r"\b(global|constant|alias) ", "".join(pieces), maxsplit=1)
    if linking.is_declaration(text):
        return f"{head.split()[0]} global {rest}"
    if "externally_initialized" in head:  # the host writes to __constant__ variables
        kind = "global"
    return f"hidden {kind} {rest}"
