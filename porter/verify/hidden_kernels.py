"""Units that compile only because the preprocessor took all their kernels away."""

import re
from pathlib import Path

from porter.project.index import Project
from porter.verify.codes import KERNELS_NOT_COMPILED
from porter.verify.findings import Problem
from porter.verify.units import CompileUnit, kernels_in

_LINE_MARK = re.compile(rb'(?m)^# \d+ "(.*)"[ \d]*$')


def may_hide_kernels(unit: CompileUnit, project: Project) -> bool:
    """Whether each kernel of the unit's own file is under a conditional."""
    source = project.source(unit.path)
    if not source or unit.dialect != "hip" or not (kernels := kernels_in(source)):
        return False
    return all(any(source.branches_at(kernel.start)) for kernel in kernels)


def own_kernel_count(preprocessed: Path) -> str:
    """Of the kernels in the file that the preprocessor was given, as a `Runner` wants it."""
    _, *parts = _LINE_MARK.split(preprocessed.read_bytes())
    own = (text for file, text in zip(parts[::2], parts[1::2], strict=True) if file == parts[0])
    return str(sum(text.count(b"__attribute__((global))") for text in own))


def hidden_kernels(unit: CompileUnit, project: Project) -> Problem:
    source = project.source(unit.path)
    assert source
    first = kernels_in(source)[0].start
    tests = (
        source.text_of(conditional[0].directive.span)
        for conditional, _ in source.branches_at(first)
    )
    test = "` or `".join(" ".join(written.split()) for written in tests)
    message = (
        f"`{test}` hides this file's kernels, so they were not checked."
        " Use --build, or turn them on with -D"
    )
    return Problem(unit.path, first, KERNELS_NOT_COMPILED, message)
