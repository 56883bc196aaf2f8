"""What was checked, in words, the same at the terminal and in reports."""

from collections.abc import Iterator

from porter.english import plural
from porter.verify.nvidia import ARCH, Comparison
from porter.verify.tree import Verdict


def checked(verdict: Verdict, arch: str) -> Iterator[str]:
    total = len(verdict.units)
    if not total:
        yield "Nothing was verified: there is no source file to compile."
        return
    yield f"Compiled {total - len(verdict.failed):,} of {plural(total, 'unit')} for {arch}."
    if verdict.ptx:
        yield from _compared(verdict.ptx)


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
