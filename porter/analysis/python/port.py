"""Porting one Python file. Edits are ranges of its text, so its formatting stays."""

from collections.abc import Iterator

from porter.analysis.python import codes, findings
from porter.analysis.python.signs import builds_extension, may_hold_source, may_run_programs
from porter.analysis.python.survey import Survey, survey_of
from porter.model import Outcome, Span
from porter.unit import Unit

_UNREADABLE = "this file could not be read as Python 3; port its CUDA parts by hand"


def port_python(unit: Unit) -> Iterator[Outcome]:
    survey = survey_of(unit)
    if not survey:
        yield codes.SYNTAX.at(Span(0, 0), _UNREADABLE)
        return
    if may_hold_source(survey) or builds_extension(survey) or may_run_programs(survey):
        yield from _with_libcst(unit, survey)
    yield from findings.packages(unit.project, survey)
    yield from findings.kernels(survey)


def _with_libcst(unit: Unit, survey: Survey) -> Iterator[Outcome]:
    """Few files come here, and libcst is slow to load."""
    from porter.analysis.python.embedded import EmbeddedSources
    from porter.analysis.python.extensions import port_extension
    from porter.analysis.python.module import module_of
    from porter.analysis.python.options import OptionLists
    from porter.analysis.python.programs import programs

    module = module_of(unit)
    if not module:
        yield codes.SYNTAX.at(Span(0, 0), _UNREADABLE)
        return
    embedded = EmbeddedSources(unit, module)
    yield from embedded.outcomes()
    lists = OptionLists(module, guarded=False)
    for compilation in embedded.compilations:
        # CuPy and PyTorch name the target themselves. A direct call of the compiler does not.
        is_direct = module.key(compilation.call.func) == "nvrtcCompileProgram"
        lists.arch = unit.settings.targets[0].name if is_direct else ""
        yield from lists.port(compilation.options, for_nvcc=True)
    if builds_extension(survey):
        yield from port_extension(unit.source, module)
    yield from programs(module)
