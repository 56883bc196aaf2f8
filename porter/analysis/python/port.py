"""Porting one Python file. Edits are ranges of its text, so its formatting stays."""

from collections.abc import Iterator

from porter.analysis.python import codes, findings
from porter.analysis.python.signs import (
    builds_extension,
    may_hold_source,
    may_run_programs,
    runs_own_compiler,
)
from porter.analysis.python.survey import Survey, survey_of
from porter.model import Outcome, Span
from porter.unit import Unit

_UNREADABLE = "this file could not be read as Python 3; port its CUDA parts by hand"


def port_python(unit: Unit) -> Iterator[Outcome]:
    survey = survey_of(unit)
    if not survey:
        yield codes.SYNTAX.at(Span(0, 0), _UNREADABLE)
        return
    signs = (may_hold_source, may_run_programs, runs_own_compiler)
    if any(sign(survey) for sign in signs) or builds_extension(unit, survey):
        yield from _with_libcst(unit, survey)
    yield from findings.packages(unit.project, survey)
    yield from findings.kernels(survey)


def _with_libcst(unit: Unit, survey: Survey) -> Iterator[Outcome]:
    """Few files come here, and libcst is slow to load."""
    from porter.analysis.python.embedded import EmbeddedSources
    from porter.analysis.python.extensions import port_extension
    from porter.analysis.python.module import module_of
    from porter.analysis.python.own_compiler import port_own_compiler
    from porter.analysis.python.programs import programs
    from porter.analysis.python.run_time_options import run_time_options

    module = module_of(unit)
    if not module:
        yield codes.SYNTAX.at(Span(0, 0), _UNREADABLE)
        return
    embedded = EmbeddedSources(unit, module)
    yield from embedded.outcomes()
    yield from run_time_options(module, embedded.compilations, unit.settings)
    if is_served := runs_own_compiler(survey):
        yield from port_own_compiler(unit, module)
    elif builds_extension(unit, survey):
        yield from port_extension(unit, module)
    yield from programs(module, but="nvcc" if is_served else "")
