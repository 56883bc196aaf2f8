"""What rules produce. Offsets count characters of the decoded file."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
Platform = Literal["amd", "both"]


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


class Edit(NamedTuple):
    """Replace `span` (empty to insert) with `text`, whose line ends are written as `\\n`.

    `text` may be a sequence of strings and of spans inside `span`. Such a span is copied from the
    original with other rules' edits applied, which lets a rule reorder or repeat arguments.
    """

    span: Span
    text: "str | Sequence[str | Span]"


class Alias(NamedTuple):
    """On AMD, CUDA's `name` means `text`. The name may be qualified, or end in `(...)`."""

    name: str
    text: str
    library: str = "runtime"


class Change(NamedTuple):
    """Edits that are made together or not at all.

    `needs` lists what the file must include for the new text to compile: a system header
    (`<hip/hip_fp16.h>`) or a piece of a support header (`warp:shfl_sync`). `at` is the code
    that the change is about.

    The last two serve a tree that nvcc still compiles. `platform` is `both` if the new text means
    the same to nvcc. `instead` lists aliases and pieces with which the edits are not needed.
    """

    at: Span
    reason: str
    edits: Sequence[Edit] = ()
    needs: Sequence[str] = ()
    platform: Platform = "amd"
    instead: Sequence[Alias | str] = ()

    def for_both(self, is_so: bool = True) -> "Change":
        return self._replace(platform="both" if is_so else "amd")

    def unless(self, *instead: Alias | str) -> "Change":
        return self._replace(instead=instead)


class Replacement(NamedTuple):
    """An edit in its final form: plain text, in the file's own line ends, with its reason."""

    start: int
    end: int
    text: str
    reason: str


class Claim(NamedTuple):
    """Code that a rule has dealt with without editing it: later rules do not see its names.

    `frozen` code is never compiled for AMD, so later edits and findings in it are dropped too.
    """

    at: Span
    frozen: bool = False


class Remark(NamedTuple):
    """A finding as a rule states it, before it has a path and a line."""

    at: Span
    code: str
    severity: Severity
    message: str


class FindingKind(NamedTuple):
    """A kind of finding and its page. `porter explain` finds those at a module's top level."""

    name: str
    severity: Severity
    summary: str
    why: str
    fix: str
    example: str = ""

    def at(self, span: Span, message: str, severity: Severity | None = None) -> Remark:
        return Remark(span, self.name, severity or self.severity, message)


Outcome = Change | Claim | Remark


class Finding(NamedTuple):
    """A finding as users see it. Lines and columns start at 1 and refer to the original file."""

    path: str
    line: int
    column: int
    code: str
    severity: Severity
    message: str
    source_line: str = ""
    length: int = 0

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}:{self.column}"
        return f"{place}: {self.severity}: {self.message} [{self.code}]"


def replace(span: Span, text: str, reason: str, needs: Sequence[str] = ()) -> Change:
    return Change(span, reason, (Edit(span, text),), needs)


def insertion(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)


def requirement(at: Span, *needs: str) -> Change:
    """The code at `at` stays as it is, and compiles only with these includes or support pieces."""
    return Change(at, "", needs=needs)
