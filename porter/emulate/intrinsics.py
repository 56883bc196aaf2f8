"""Turn calls of the GPU's intrinsics into calls of the runtime's functions."""

import re
from functools import cache
from typing import NamedTuple

from porter.emulate.emitter import Emitter, bit_width
from porter.emulate.ir import Call
from porter.emulate.runtime_library import SOURCES

# These order memory between lanes and do nothing else; lockstep.py gives them their effect.
FENCES = frozenset(
    f"llvm.amdgcn.{name}"
    for name in ("wave.barrier", "s.waitcnt", "s.dcache.inv", "s.dcache.wb", "buffer.wbinvl1")
)
_HINTS = ("llvm.experimental.noalias.", "llvm.lifetime.", "llvm.invariant.end", "llvm.assume")
_IDENTITIES = ("llvm.canonicalize.", "llvm.amdgcn.wqm.", "llvm.amdgcn.strict.wqm.")
_GPU_ONLY = ("llvm.amdgcn.", "llvm.read_register.", "llvm.write_register.", "llvm.fptrunc.round.")
# General intrinsics for which the host's code generator would not do what the GPU does.
_WRONG_ON_HOST = tuple(
    f"llvm.{name}"
    for name in ("trap", "debugtrap", "read", "minnum.", "maxnum.", "fma.", "fmuladd.")
)

_SIGNATURE = re.compile(r"^INTRINSIC (\S+) (porter_\w+)\(([^)]*)\)", re.MULTILINE)
_TYPE_SUFFIX = re.compile(r"\.(?:v\d+)?(?:[ifp]|bf)\d+$")


class RuntimeFunction(NamedTuple):
    name: str
    result: str
    parameters: list[str]  # as C++ declares them
    cross_lane: bool


@cache
def runtime_functions() -> dict[str, RuntimeFunction]:
    """All that the runtime's sources mark with INTRINSIC."""
    return {
        name: RuntimeFunction(
            name, result, [p.strip() for p in parameters.split(",") if p], "u32 site" in parameters
        )
        for source in sorted(SOURCES.glob("*.cpp"))
        for result, name, parameters in _SIGNATURE.findall(source.read_text("utf-8"))
    }


@cache
def runtime_function(intrinsic: str) -> RuntimeFunction | None:
    """The function with the longest name that is the intrinsic's, less some types at its end."""
    if not intrinsic.startswith(("llvm.amdgcn.", *_WRONG_ON_HOST)):
        return None
    name = re.sub(r"^llvm\.(amdgcn\.((flat|global)\.(?=atomic))?)?", "", intrinsic)
    name = name.replace("debugtrap", "trap").replace("fmuladd", "fma")
    while (function := runtime_functions().get("porter_" + name.replace(".", "_"))) is None:
        name, dropped = _TYPE_SUFFIX.subn("", name)
        if not dropped:
            break
    return function


def declaration(function: RuntimeFunction) -> str:
    parameters = ", ".join(map(_ir_type, function.parameters))
    return f"declare {_ir_type(function.result)} @{function.name}({parameters})"


def rewrite_intrinsic(call: Call, out: Emitter) -> bool:
    """Write what replaces the call. False if the host's code generator can take it as it is."""
    name = call.callee[1:]
    if name in FENCES or name.startswith(_HINTS):
        return True
    if name.startswith(_IDENTITIES):
        out.define(call.result, call.arguments[0])
    elif (function := runtime_function(name)) and _fits(call, function):
        arguments = [
            out.reinterpret(argument, _ir_type(parameter), signed=parameter.startswith("i"))
            for argument, parameter in zip(call.arguments, function.parameters, strict=True)
        ]
        result = out.call(_ir_type(function.result), function.name, arguments)
        if call.result:
            out.define(call.result, out.reinterpret(result, call.type))
    elif name.startswith(_GPU_ONLY):
        out.unsupported(call, name)
    elif name.startswith(
        "llvm.fmuladd."
    ):  # the GPU always fuses, and its math library counts on it
        out.define(call.result, out.call(call.type, name.replace("fmuladd", "fma"), call.arguments))
    else:
        return False
    return True


def _fits(call: Call, function: RuntimeFunction) -> bool:
    return len(call.arguments) == len(function.parameters) and all(
        0 < bit_width(argument.type) <= bit_width(_ir_type(parameter))
        for argument, parameter in zip(call.arguments, function.parameters, strict=True)
    )


def _ir_type(cpp: str) -> str:
    return "ptr" if "*" in cpp else re.sub(r"^u", "i", cpp.split()[0])
