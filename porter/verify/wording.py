"""What was checked, in words, the same at the terminal and in reports."""

from collections.abc import Iterator

from porter.english import plural
from porter.verify.codes import KERNELS_NOT_COMPILED, OPTION_UNKNOWN
from porter.verify.nvidia import ARCH, Comparison
from porter.verify.tree import Build, Verdict


def checked(verdict: Verdict, arch: str) -> Iterator[str]:
    if verdict.build:
        yield from _built(verdict.build)
        return
    total = len(verdict.units)
    if not total:
        yield "Nothing was verified: there is no source file to compile."
        return
    yield f"Compiled {total - len(verdict.failed):,} of {plural(total, 'unit')} for {arch}."
    if hidden := sum(finding.code == KERNELS_NOT_COMPILED.name for finding in verdict.findings):
        yield f"In {hidden:,} of them the kernels are turned off, and were not checked."
    if any(finding.code == OPTION_UNKNOWN.name for finding in verdict.findings):
        yield "Some need options that porter could not work out. --build runs the real build."
    if verdict.ptx:
        yield from _compared(verdict.ptx)


def _built(build: Build) -> Iterator[str]:
    gave = (
        f"{plural(build.compiled, 'unit')} for {','.join(build.targets)}"
        if build.compiled
        else "nothing"
    )
    yield f"The build {build.failure or 'succeeded'}. It gave the HIP compiler {gave}."
    if build.missed:
        yield f"It did not compile {plural(build.missed, 'file')} with kernels."


def _compared(ptx: Comparison) -> Iterator[str]:
    compared = len(ptx.same) + len(ptx.changed)
    if not ptx.nvcc:
        yield "PTX was not compared: there is no nvcc in PATH, CUDA_HOME or CUDA_PATH."
    elif not (compared or ptx.not_compared):
        yield "PTX was not compared: no unit has device code."
    if compared:
        moved = f", in {len(ptx.moved):,} of them but for line numbers" if ptx.moved else ""
        units = f"{len(ptx.same):,} of {plural(compared, 'unit')}"
        yield f"nvcc's PTX for {ARCH} is unchanged in {units}{moved}."
    if ptx.not_compared:
        units = plural(len(ptx.not_compared), "unit")
        yield f"PTX was not compared for {units} whose original nvcc could not compile."
