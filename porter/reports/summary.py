"""What every view says about a tree as a whole."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from porter.engine.tree import FilePort, Port
from porter.english import plural
from porter.inventory.records import CuteItem, GpuFunction, Inventory, LaunchRecord
from porter.languages import is_support_header
from porter.model import Finding, FindingKind, Severity
from porter.reports.advice import codes_for
from porter.reports.describe import Description
from porter.reports.verdict import is_unfollowed
from porter.tables import libraries, load_tables

if TYPE_CHECKING:
    from porter.verify.tree import Verdict

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
LANGUAGE_TITLES = {
    "cuda": "CUDA",
    "hip": "HIP",
    "cpp": "C/C++",
    "make": "Make",
    "cmake": "CMake",
    "shell": "Shell",
    "python": "Python",
    "ptx": "PTX",
    "build": "Other build files",
}


class Sites(NamedTuple):
    """Places that porter edits with no error or warning, that have a warning, and an error."""

    automatic: int
    review: int
    manual: int

    @property
    def total(self) -> int:
        return sum(self)

    @property
    def percent_automatic(self) -> float | None:
        """Rounded down, so that 100 means that nothing is left."""
        return self.automatic * 1000 // self.total / 10 if self.total else None


class Cause(NamedTuple):
    """The findings of one code and severity."""

    code: str
    severity: Severity
    findings: list[Finding]

    @property
    def files(self) -> int:
        return len({finding.path for finding in self.findings})

    @property
    def kinds(self) -> list[list[Finding]]:
        """Findings whose messages differ only in names and numbers, the largest group first."""
        groups: dict[str, list[Finding]] = {}
        for finding in self.findings:
            groups.setdefault(re.sub(r"`[^`]*`|\d+", "", finding.message), []).append(finding)
        return sorted(groups.values(), key=len, reverse=True)


class LibraryUse(NamedTuple):
    """`by_hand` says that porter maps none of the library to its counterpart."""

    name: str
    title: str
    counterpart: str | None
    by_hand: bool
    uses: int
    files: int


def inventory_of(file: FilePort) -> Inventory:
    return file.description.inventory if isinstance(file.description, Description) else Inventory()


class Summary:
    """`verified` is the compilers' verdict, if they ran.

    `is_port` is false for `porter verify`, which tells of a tree as it stands.
    """

    def __init__(
        self,
        port: Port,
        findings: Sequence[Finding],
        verified: "Verdict | None" = None,
        is_port: bool = True,
    ) -> None:
        self.port, self.findings, self.verified, self.is_port = port, findings, verified, is_port
        self.keep_cuda = port.settings.keep_cuda
        self.target = port.settings.targets[0]
        self.counts = Counter(finding.severity for finding in findings)
        self.files = [
            file
            for file in port.files
            if not (file.created or (self.keep_cuda and is_support_header(file.path)))
        ]

    @property
    def codes(self) -> dict[str, FindingKind]:
        return codes_for(self.keep_cuda)

    @property
    def support_changes(self) -> list[FilePort]:
        return [file for file in self.port.changed if is_support_header(file.path)]

    @property
    def checks(self) -> list[str]:
        """A sentence for each thing that the compilers showed."""
        if not self.verified:
            return []
        from porter.verify.wording import checked

        return list(checked(self.verified, self.port.settings.arch))

    @property
    def name(self) -> str:
        selected = self.port.tree.selected
        return selected[0] if len(selected) == 1 else self.port.tree.root.name

    @property
    def languages(self) -> list[tuple[str, int]]:
        return Counter(str(file.language) for file in self.files if file.language).most_common()

    @property
    def sites(self) -> Sites:
        def places(severity: Severity) -> set[tuple[str, int, int]]:
            return {(f.path, f.line, f.column) for f in self.findings if f.severity == severity}

        errors = places("error")
        automatic = sum(inventory_of(file).automatic for file in self.files)
        return Sites(automatic, len(places("warning") - errors), len(errors))

    @property
    def causes(self) -> list[Cause]:
        """Errors, then warnings, then notes; among each, the largest first."""
        groups: dict[tuple[str, Severity], list[Finding]] = {}
        for finding in self.findings:
            groups.setdefault((finding.code, finding.severity), []).append(finding)
        causes = [Cause(code, severity, found) for (code, severity), found in groups.items()]
        return sorted(
            causes, key=lambda c: (SEVERITIES.index(c.severity), -len(c.findings), c.code)
        )

    @property
    def libraries(self) -> list[LibraryUse]:
        uses: Counter[str] = Counter()
        files: Counter[str] = Counter()
        for file in self.files:
            for name, count in inventory_of(file).libraries:
                uses[name] += count
                files[name] += 1
        known = libraries()
        mapped = {row.library for row in load_tables().headers.values() if row.status != "none"}
        return [
            LibraryUse(
                name,
                known[name].title,
                known[name].counterpart or None,
                name not in mapped,
                count,
                files[name],
            )
            for name, count in uses.most_common()
            if name in known
        ]

    @property
    def verdict(self) -> str:
        sites = self.sites
        if not sites.total:
            return "Nothing to port."
        return (
            f"{sites.automatic:,} of {plural(sites.total, 'site')} port by themselves"
            f" ({sites.percent_automatic:g}%); {sites.review:,} to review,"
            f" {sites.manual:,} to port by hand{self.caveat}."
        )

    @property
    def caveat(self) -> str:
        """What keeps "0 to port by hand" from meaning that the tree is done."""
        count = sum(map(is_unfollowed, self.findings))
        return f", besides {plural(count, 'place')} that porter could not follow" if count else ""

    def functions(self, kernels: bool) -> Iterator[tuple[str, GpuFunction]]:
        for file in self.files:
            found = inventory_of(file).functions
            yield from ((file.path, f) for f in found if f.is_kernel == kernels)

    def launches(self) -> Iterator[tuple[str, LaunchRecord]]:
        for file in self.files:
            yield from ((file.path, launch) for launch in inventory_of(file).launches)

    def cute_items(self, kind: str) -> Iterator[tuple[str, CuteItem]]:
        for file in self.files:
            yield from ((file.path, i) for i in inventory_of(file).cute_items if i.kind == kind)
