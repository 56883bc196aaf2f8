"""Showing that a port which keeps CUDA leaves nvcc's PTX as it was."""

import re
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from porter.model import Finding, FindingKind
from porter.targets import DEFAULT_NVIDIA_ARCH
from porter.toolchain import nvcc_macro, unsafe_for_nvcc
from porter.verify.codes import NVIDIA_BUILD_CHANGED, PTX_NOT_COMPARED
from porter.verify.compiler import Job, Result, Runner
from porter.verify.flags import SEPARATE_COMPILATION, Option
from porter.verify.mirror import make_mirror, mirrored
from porter.verify.units import CompileUnit

ARCH = DEFAULT_NVIDIA_ARCH

_COMMON = ("-ptx", f"-arch={ARCH}", "-w", "--expt-relaxed-constexpr", "--extended-lambda")
# Added lines move `__LINE__`. Code that builds names from it cannot have it pinned, but may still
# differ only in what `assert` says.
_WITHOUT_LINE_NUMBERS = (("-U__LINE__", "-D__LINE__=1"), ("-DNDEBUG",))
# nvcc puts hashes of the file, and even its process's number, into private names.
_PRIVATE_NAME = re.compile(rb"\b\w*?(?:_INTERNAL_|_GLOBAL__N_|__nv_static_)\w*")
_LONGEST_MESSAGE = 300


class Comparison(NamedTuple):
    """The paths of units. `moved` ones are among the `same`, but for the line numbers in them.

    With no `nvcc`, nothing was compared.
    """

    nvcc: Path | None
    same: Sequence[str] = ()
    moved: Sequence[str] = ()
    changed: Sequence[str] = ()
    not_compared: Sequence[str] = ()


class Versions(NamedTuple):
    """The files of the tree at `root` that are not as on disk, before and after the port."""

    root: Path
    before: Mapping[str, bytes]
    after: Mapping[str, bytes]


def compare_ptx(
    nvcc: Path,
    units: Sequence[CompileUnit],
    versions: Versions,
    scratch: Path,
    workers: int,
    timeout: float | None,
) -> tuple[Comparison, list[Finding]]:
    sides = _Sides(nvcc, versions, scratch, workers, timeout)
    findings = []
    for unit in units:
        if odd := next(filter(unsafe_for_nvcc, sides.paths(unit)), None):
            message = f"PTX was not compared: nvcc cannot be given the path `{odd}`"
            findings.append(_finding(unit, PTX_NOT_COMPARED, message))
    left_out = {finding.path for finding in findings}
    same, differing = [], []
    for unit, before, after in sides.compile([u for u in units if u.path not in left_out]):
        if before.failure:
            message = f"PTX was not compared: nvcc rejects the original: {sides.cause(before)}"
            findings.append(_finding(unit, PTX_NOT_COMPARED, message))
        elif after.failure:
            message = f"nvcc compiles the original, but not the port: {sides.cause(after)}"
            findings.append(_finding(unit, NVIDIA_BUILD_CHANGED, message))
        elif before.product == after.product:
            same.append(unit.path)
        else:
            differing.append(unit)
    moved, unsettled = [], differing
    for flags in _WITHOUT_LINE_NUMBERS:
        results = sides.compile(unsettled, flags)
        moved += [u.path for u, old, new in results if old.product and old.product == new.product]
        unsettled = [unit for unit, old, _ in results if old.failure]
    message = f"nvcc gives other PTX for {ARCH} after the port"
    findings += [
        _finding(u, NVIDIA_BUILD_CHANGED, message) for u in differing if u.path not in moved
    ]
    changed = [f.path for f in findings if f.code == NVIDIA_BUILD_CHANGED.name]
    not_compared = [f.path for f in findings if f.code == PTX_NOT_COMPARED.name]
    return Comparison(nvcc, [*same, *moved], moved, changed, not_compared), findings


def _finding(unit: CompileUnit, kind: FindingKind, message: str) -> Finding:
    return Finding(unit.path, 1, 1, kind.name, kind.severity, message)


class _Sides:
    """The original and the port take turns at one path, which `__FILE__` and private names hold."""

    def __init__(
        self, nvcc: Path, versions: Versions, scratch: Path, workers: int, timeout: float | None
    ) -> None:
        self._nvcc, self._root, self._scratch = nvcc, versions.root, scratch
        self._top, self._workers, self._timeout = scratch / "tree", workers, timeout
        for side, contents in (("before", versions.before), ("after", versions.after)):
            make_mirror(versions.root, contents, self._top)
            self._top.rename(scratch / side)

    def paths(self, unit: CompileUnit) -> list[str]:
        given = (option.value for option in unit.options if option.is_path)
        return [str(self._root / unit.path), *given]

    def compile(
        self, units: Sequence[CompileUnit], flags: Sequence[str] = ()
    ) -> list[tuple[CompileUnit, Result, Result]]:
        jobs = [Job(unit, ARCH, self._command(unit, flags)) for unit in units]
        return list(zip(units, self._run("before", jobs), self._run("after", jobs), strict=True))

    def cause(self, result: Result) -> str:
        lines = result.output.replace(f"{mirrored(self._root, self._top)}/", "").splitlines()
        lines = [line.replace(str(self._top), "") for line in lines]
        said = next((line for line in lines if re.search(r"error|fatal", line)), "")
        return " ".join(said.split())[:_LONGEST_MESSAGE] or f"it {result.failure}"

    def _run(self, side: str, jobs: list[Job]) -> list[Result]:
        (self._scratch / side).rename(self._top)
        runner = Runner(self._scratch, self._timeout, _digest_of_ptx)
        results = list(runner.run_all(jobs, self._workers))
        self._top.rename(self._scratch / side)
        return results

    def _command(self, unit: CompileUnit, flags: Sequence[str]) -> list[str]:
        standards = [str(o) for o in unit.options if o.name == "-std=" and "++" in o.value]
        standard = [standards[-1].replace("gnu", "c")] if standards else []
        options = [word for option in unit.options for word in self._spelling(option)]
        source = ["-x", "cu", str(mirrored(self._root / unit.path, self._top))]
        return [str(self._nvcc), *_COMMON, *standard, *options, *flags, *source]

    def _spelling(self, option: Option) -> list[str]:
        if option == SEPARATE_COMPILATION:
            return ["-rdc=true"]
        if option.name in ("-D", "-U"):
            return nvcc_macro(str(option), self._scratch)
        if not option.is_path:
            return []
        path = Path(option.value)
        place = str(mirrored(path, self._top) if path.is_relative_to(self._root) else path)
        if option.name == "-idirafter":
            return ["-Xcompiler", f"-idirafter'{place}'"]
        return ["-I" if option.name == "-iquote" else option.name, place]


def _digest_of_ptx(file: Path) -> str:
    """Private names count only by the order in which they first appear."""
    numbers: dict[bytes, int] = {}
    text = _PRIVATE_NAME.sub(
        lambda name: b"<%d>" % numbers.setdefault(name[0], len(numbers)), file.read_bytes()
    )
    return sha256(text).hexdigest()
