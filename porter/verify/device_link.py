"""Linking relocatable device code, to find the functions and variables that no unit defines."""

from collections.abc import Sequence
from pathlib import Path

from porter.verify.compiler import Job, Runner, hip_command
from porter.verify.diagnostics import Diagnostic, read_errors
from porter.verify.findings import is_undefined_symbol
from porter.verify.flags import SEPARATE_COMPILATION
from porter.verify.units import CompileUnit

# An archive needs no `main`. A tree may hold several programs, each with a function of one name.
_LINK = "--hip-link --emit-static-lib -Xoffload-linker --allow-multiple-definition".split()


def undefined_symbols(
    units: Sequence[CompileUnit],
    root: Path,
    hipcc: Path,
    target: str,
    flags: Sequence[str],
    scratch: Path,
    workers: int,
    timeout: float | None,
) -> list[Diagnostic]:
    relocatable = [str(SEPARATE_COMPILATION), f"--offload-arch={target}"]
    jobs = [Job(u, target, hip_command(u, root, hipcc, [*flags, *relocatable])) for u in units]
    keeping = Runner(scratch, timeout, lambda made: str(made.rename(made.with_suffix(".rdc.o"))))
    objects = [result.product for result in keeping.run_all(jobs, workers)]
    if not all(objects):
        return []
    link = Job(units[0], target, [str(hipcc), *relocatable, *_LINK, *objects])
    [result] = Runner(scratch, timeout).run_all([link], 1)
    return list(filter(is_undefined_symbol, read_errors(result.output)))
