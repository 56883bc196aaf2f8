"""Build scripts of PyTorch extensions. PyTorch runs hipcc on ROCm, but with nvcc's options."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

import libcst as cst

from porter.analysis.builds import codes as build_codes
from porter.analysis.python import codes
from porter.analysis.python.module import PythonModule
from porter.analysis.python.options import ON_ROCM, OptionLists
from porter.model import Change, Outcome, Span, insertion, replace
from porter.syntax.source import Source

_EXTENSIONS = "torch.utils.cpp_extension"
_CUDA_HOME = f"{_EXTENSIONS}.CUDA_HOME"
# For each keyword: whether its options are nvcc's alone, and what stands before each.
_KEYWORDS = {
    "extra_cuda_cflags": (True, ""),
    "extra_compile_args": (False, ""),
    "extra_link_args": (False, ""),
    "extra_ldflags": (False, ""),
    "libraries": (False, "-l"),
}
_CUDA_ONLY = {
    "torch.version.cuda": "torch.version.cuda is None on ROCm",
    "torch.cuda.get_device_capability": "on ROCm this is AMD's version, such as (9, 4) for gfx942",
    "torch.cuda.get_arch_list": "on ROCm this lists names such as gfx942",
}


def port_extension(source: Source, module: PythonModule) -> Iterator[Outcome]:
    outcomes = [*_options(module), *_cuda_home(source, module), *_cuda_only(module)]
    changed = [outcome.at.start for outcome in outcomes if isinstance(outcome, Change)]
    if changed and (change := _import_torch(module, min(changed))):
        yield change
    yield from outcomes


def _options(module: PythonModule) -> Iterator[Outcome]:
    lists = OptionLists(module, guarded=True)
    yield from lists.port(module.values.get("[nvcc]", []), for_nvcc=True)
    for keyword, (for_nvcc, prefix) in _KEYWORDS.items():
        given = [a.value for a in module.find(cst.Arg) if a.keyword and a.keyword.value == keyword]
        yield from lists.port(given + module.values.get(f"[{keyword}]", []), for_nvcc, prefix)


def _attributes(module: PythonModule, names: Collection[str]) -> list[tuple[cst.Attribute, str]]:
    """The places where one of the qualified names is written as an attribute."""
    endings = {name.rpartition(".")[2] for name in names}
    likely = module.in_order(a for a in module.find(cst.Attribute) if a.attr.value in endings)
    return [(at, name) for at in likely if (name := module.qualified(at)) in names]


def _cuda_home(source: Source, module: PythonModule) -> Iterator[Outcome]:
    """`CUDA_HOME` is `None` on ROCm, which most scripts take to mean a build without kernels."""
    if "ROCM_HOME" in module.text:
        return
    reason = "On ROCm, PyTorch gives the toolkit's place as ROCM_HOME."
    uses = Counter(name.value for name in module.find(cst.Name))
    for local, full, alias in module.imports:
        line = module.parents[module.parents[alias]]
        if full == _CUDA_HOME and uses[local] > 1 and isinstance(line, cst.SimpleStatementLine):
            span = module.span(line)
            at = span.end + len(re.split(r"[\r\n]", module.text[span.end : span.end + 1000])[0])
            lines = (
                f"from {_EXTENSIONS} import ROCM_HOME",
                f"{local} = ROCM_HOME if {ON_ROCM} else {local}",
            )
            indent = source.indent_at(span.start)
            yield Change(span, reason, [insertion(at, "".join(f"\n{indent}{x}" for x in lines))])
    for attribute, _ in _attributes(module, [_CUDA_HOME]):
        if not isinstance(module.parents[attribute], cst.AssignTarget):
            old, package = module.code(attribute), module.code(attribute.value)
            new = f"({package}.ROCM_HOME if {ON_ROCM} else {old})"
            yield replace(module.span(attribute), new, reason)


def _cuda_only(module: PythonModule) -> Iterator[Outcome]:
    if not re.search(r"CUDAExtension|\bsetup\(", module.text):
        return
    for attribute, name in _attributes(module, _CUDA_ONLY):
        if not module.is_for_one_platform(attribute):
            cause = _CUDA_ONLY[name]
            yield codes.CUDA_ONLY.at(module.span(attribute), f"{cause}; test {ON_ROCM} first")
    for literal in module.find(cst.SimpleString):
        if literal.raw_value == "TORCH_CUDA_ARCH_LIST" and not module.is_for_one_platform(literal):
            message = "on ROCm, PyTorch reads its targets from PYTORCH_ROCM_ARCH"
            yield build_codes.ARCHITECTURE.at(module.span(literal), message, "note")


def _import_torch(module: PythonModule, first_use: int) -> Change | None:
    """Adds `import torch` beside the first import from it, or before the first use if sooner."""
    earliest = first_use
    for local, full, alias in module.imports:
        at = module.span(alias).start
        is_global = module.parents[module.parents[module.parents[alias]]] is module.tree
        if local.partition(".")[0] == "torch" and is_global and at < first_use:
            return None
        if full.startswith("torch"):
            earliest = min(earliest, at)
    for statement in module.tree.body:
        decorators = getattr(statement, "decorators", ())
        start = module.span(decorators[0] if decorators else statement).start
        if module.span(statement).end >= earliest:
            reason = f"The script now tests {ON_ROCM}."
            return Change(Span(start, start), reason, [insertion(start, "import torch\n")])
    return None
