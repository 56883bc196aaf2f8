"""What a port leaves, for the terminal: each cause once, and what matters most first."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from porter.engine.tree import Port
from porter.english import plural
from porter.model import Finding
from porter.output.terminal import NOT_PORTED, Entry
from porter.project.discover import pattern_for
from porter.rules.codes import ASKS_NOTHING, ASSUMPTION_HOLDS

if TYPE_CHECKING:
    from porter.reports.asides import Aside

_STOPS = "Stops the build, or is known to be wrong:"
_DIFFERS = "May behave differently:"
_UNFOLLOWED = "porter could not follow or check these, so the build may still need work:"
_UNFOLLOWED_CODES = re.compile(
    r"build-\w+|skipped-file|needs-hipcc|option-unknown|kernels-not-compiled|python-syntax"
)
_OWN_HIP = re.compile(r"already chooses between|has a HIP build|back ends of its own")
_PARTICULARS = re.compile(r"`[^`]*`|\b\d+\b")
_MOST_CAUSES, _MOST_EXAMPLES = 6, 3


def is_unfollowed(finding: Finding) -> bool:
    return finding.severity == "warning" and bool(_UNFOLLOWED_CODES.fullmatch(finding.code))


def _holds(finding: Finding) -> bool:
    return finding.message.endswith((ASSUMPTION_HOLDS, ASKS_NOTHING))


class Left:
    def __init__(self, port: Port, findings: Sequence[Finding]) -> None:
        self._port, self._findings = port, findings
        self._open = [f for f in findings if f.severity != "note" and not _holds(f)]

    @cached_property
    def _asides(self) -> "dict[Finding, Aside]":
        if not self._open:
            return {}
        from porter.reports.asides import Asides

        asides = Asides(self._port)
        return {finding: aside for finding in self._open if (aside := asides.of(finding))}

    def entries(self, verbose: bool) -> list[Entry]:
        """With `verbose`, one for each finding."""
        groups: dict[object, list[Finding]] = {}
        for number, finding in enumerate(self._findings if verbose else self._open):
            cause = finding.code, finding.severity, _PARTICULARS.sub("", finding.message)
            stands_alone = verbose or finding.code in NOT_PORTED  # each such file is named
            groups.setdefault(
                number if stands_alone else (cause, self._reason(finding)), []
            ).append(finding)
        ordered = sorted(groups.values(), key=lambda group: bool(self._reason(group[0])))
        return [Entry(group[0], self._reason(group[0]), _more(group)) for group in ordered]

    def _reason(self, finding: Finding) -> str:
        return self._asides[finding].reason if finding in self._asides else ""

    def verdict(self, verbose: bool) -> Iterator[str]:
        counts = Counter(finding.severity for finding in self._open)
        notes = sum(finding.severity == "note" for finding in self._findings)
        see = f" {plural(notes, 'note')}: see -v." if notes and not verbose else ""
        held = len(self._findings) - len(self._open) - notes
        if self._open:
            yield f"Left for you: {_counted(self._open)}.{see}"
        else:
            yield f"{'Nothing is left for you' if held else 'No errors or warnings'}.{see}"
        own = [finding for finding in self._open if finding not in self._asides]
        for title in (_STOPS, _DIFFERS, _UNFOLLOWED):
            yield from _causes(title, [finding for finding in own if _title(finding) == title])
        places = "" if verbose else "; -v lists them"
        if warps := sum(
            f.message.endswith(ASSUMPTION_HOLDS) for f in self._findings if f.severity != "note"
        ):
            yield f"porter has made {plural(warps, 'assumption')} of 32-thread warps hold{places}."
        if held > warps:
            others = plural(held - warps, "place")
            yield f"In {others} the port follows the NVIDIA build's choice{places}."
        yield from self._set_aside()
        if first := next(filter(_shows_own_hip, self._open), None):
            yield f"The project supports HIP by itself, in part or whole: see {first.path}."
        if self._port.settings.keep_cuda and counts["error"]:
            yield "Put what only AMD needs under `#ifdef __HIP_PLATFORM_AMD__`."
        if self._open:
            yield "`porter explain CODE` says more."

    def _set_aside(self) -> Iterator[str]:
        groups: dict[Aside, list[Finding]] = {}
        for finding, aside in self._asides.items():
            groups.setdefault(aside, []).append(finding)
        if groups:
            yield "Perhaps not in your build:"
        ranked = sorted(groups.items(), key=lambda item: -len(item[1]))
        for (reason, folder), found in ranked[:_MOST_CAUSES]:
            where = f"--exclude {shlex.quote(pattern_for(folder))}" if folder else _folders(found)
            yield f"{len(found):7,}  {reason} ({_counted(found)}): {where}"
        if len(ranked) > _MOST_CAUSES:
            yield f"{'':9}and {plural(len(ranked) - _MOST_CAUSES, 'other place')}"


def _shows_own_hip(finding: Finding) -> bool:
    return finding.code == "platform-switch" or bool(_OWN_HIP.search(finding.message))


def _title(finding: Finding) -> str:
    if finding.severity == "error":
        return _STOPS
    return _UNFOLLOWED if is_unfollowed(finding) else _DIFFERS


def _counted(findings: Sequence[Finding]) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    return f"{plural(errors, 'error')}, {plural(len(findings) - errors, 'warning')}"


def _causes(title: str, findings: Sequence[Finding]) -> Iterator[str]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.code, []).append(finding)
    ranked = sorted(groups.items(), key=lambda item: (-len(item[1]), item[0]))
    yield from [title] if ranked else []
    for code, found in ranked[:_MOST_CAUSES]:
        yield f"{len(found):7,}  {found[0].severity:7}  {code}  {_folders(found)}"
    if len(ranked) > _MOST_CAUSES:
        yield f"{'':9}and {plural(len(ranked) - _MOST_CAUSES, 'other code')}"


def _folders(findings: Sequence[Finding]) -> str:
    paths = {finding.path for finding in findings}
    if len(paths) == 1:
        return f"in {paths.pop()}"
    counts = Counter(posixpath.dirname(finding.path) or "." for finding in findings)
    named = [f"{folder}/ ({count:,})" for folder, count in counts.most_common(_MOST_EXAMPLES - 1)]
    others = len(counts) - len(named)
    return f"in {', '.join(named)}" + (f" and {plural(others, 'other folder')}" if others else "")


def _more(group: Sequence[Finding]) -> str:
    """A line for the others of one cause."""
    first, *others = group
    if not others:
        return ""
    names = dict.fromkeys(name for f in others for name in re.findall(r"`[^`]*`", f.message)[:1])
    fresh = [name for name in names if name not in first.message]
    examples = ", ".join([*fresh[:_MOST_EXAMPLES], *["..."] * (len(fresh) > _MOST_EXAMPLES)])
    return f"and {len(others):,} more {_folders(others)}" + (f": {examples}" if fresh else "")
