"""Porting one Python file. Edits are ranges of its text, so its formatting stays."""

from collections.abc import Iterator

from porter.analysis.python import codes, findings
from porter.analysis.python.embedded import EmbeddedSources
from porter.analysis.python.extensions import builds_extension, port_extension
from porter.analysis.python.module import parse
from porter.analysis.python.options import OptionLists
from porter.model import Outcome, Span
from porter.unit import Unit


def port_python(unit: Unit) -> Iterator[Outcome]:
    module = parse(unit.source)
    if module is None:
        message = "this file could not be read as Python 3; port its CUDA parts by hand"
        yield codes.SYNTAX.at(Span(0, 0), message)
        return
    embedded = EmbeddedSources(unit, module)
    yield from embedded.outcomes()
    lists = OptionLists(module, guarded=False)
    for compilation in embedded.compilations:
        # CuPy and PyTorch name the target themselves. A direct call of the compiler does not.
        is_direct = module.key(compilation.call.func) == "nvrtcCompileProgram"
        lists.arch = unit.settings.targets[0].name if is_direct else ""
        yield from lists.port(compilation.options, for_nvcc=True)
    if builds_extension(module):
        yield from port_extension(unit.source, module)
    yield from findings.packages(unit, module)
    yield from findings.kernels(module)
    yield from findings.programs(module)
