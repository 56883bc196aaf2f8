"""Findings, progress and the summary, on standard error."""

import os
import re
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from porter.engine.tree import Port
from porter.english import plural
from porter.errors import PorterError
from porter.languages import SUPPORT_FOLDER, is_support_header, language_of_path
from porter.model import Finding

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36"}
_CLOSED_PIPE = 141
_QUIET_SECONDS = 0.5
_LONGEST_SOURCE_LINE = 160
_MOST_CODES_SHOWN = 8
# The findings of a file that was not ported at all.
NOT_PORTED = ("internal-error", "limit-exceeded", "unreadable-file", "skipped-file")


def printable(text: str) -> str:
    """Users' text with the characters that would steer a terminal made visible."""
    return re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]", lambda m: ascii(m[0])[1:-1], text)


def say(text: str) -> None:
    print(text, file=sys.stderr)


class Entry(NamedTuple):
    """A finding, with why it may not matter, and a line for the others like it."""

    finding: Finding
    aside: str = ""
    more: str = ""


def print_findings(findings: Iterable[Finding], verbose: bool = False) -> None:
    print_entries(Entry(f) for f in findings if verbose or f.severity != "note")


def print_entries(entries: Iterable[Entry]) -> None:
    colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    lines = []
    for finding, aside, more in entries:
        severity = finding.severity
        if aside:
            finding = finding._replace(message=f"({aside}) {finding.message}")
        line = printable(str(finding))
        if colour:
            line = line.replace(
                f" {severity}:", f" \x1b[{_COLOURS[severity]}m{severity}:\x1b[0m", 1
            )
        lines.append(line)
        shown = finding.source_line.strip()[:_LONGEST_SOURCE_LINE]
        lines += (f"    {printable(text)}" for text in (shown, more) if text)
    if lines:
        say("\n".join(lines))


def print_summary(port: Port, outcome: str) -> None:
    edited = [file for file in port.changed if not file.created]
    created = len(port.changed) - len(edited)
    if port.changed and port.settings.keep_cuda:
        say(f"Ported for {port.settings.arch}, keeping CUDA: {_changes(port)}. {outcome}".rstrip())
    elif port.changed:
        edits = plural(sum(file.edit_count for file in edited), "edit")
        added = f", {plural(created, 'support header')} added" if created else ""
        files = plural(len(edited), "file")
        say(f"Ported {files} for {port.settings.arch}: {edits}{added}. {outcome}".rstrip())
    elif any(file.language == "cuda" for file in port.files):
        kept = ": the AMD build is in step" if port.settings.keep_cuda else ""
        say(f"Nothing to change{kept}.")
    elif any(file.language == "hip" for file in port.files):
        say("Nothing to change: the GPU code is HIP already.")
    elif not port.files and any(language_of_path(path) == "cuda" for path in port.tree.others):
        say("Nothing to change: the CUDA files are excluded or ignored.")
    else:
        say("Nothing to change: no CUDA code was found.")


def _changes(port: Port) -> str:
    edited = [file for file in port.changed if not is_support_header(file.path)]
    edits = plural(sum(file.edit_count for file in edited), "edit")
    text = f"{edits} in {plural(len(edited), 'file')}" if edited else "no file of yours changes"
    if support := len(port.changed) - len(edited):
        text += f"; {plural(support, 'file')} in {SUPPORT_FOLDER}/"
    return text


def print_check(port: Port, strict: bool, verbose: bool) -> None:
    """The end of `--check`. A file that could not be ported was not checked, so that is said."""
    findings = port.findings
    shown = [f for f in findings if strict or verbose or f.code in NOT_PORTED]
    print_findings(shown, verbose)
    if port.changed:
        count = plural(len(port.changed), "file")
        say(f"Out of step: a port would change {count}. Use --in-place in place of --check.")
    else:
        say("In step: a port would change nothing.")
    if strict or verbose:
        print_counts(findings, verbose, port.settings.keep_cuda)
    elif left := sum(finding.severity != "note" for finding in findings):
        say(f"Not counted without --strict: {plural(left, 'finding')}. See -v.")


def print_counts(
    findings: Sequence[Finding], verbose: bool = False, keep_cuda: bool = False
) -> None:
    counts = Counter(finding.severity for finding in findings)
    notes = f" {plural(counts['note'], 'note')}: see -v." if counts["note"] and not verbose else ""
    left = Counter((f.severity, f.code) for f in findings if f.severity != "note")
    if not left:
        say(f"No errors or warnings.{notes}")
        return
    errors, warnings = (plural(counts[severity], severity) for severity in ("error", "warning"))
    say(f"Left for you: {errors}, {warnings}.{notes}")
    ranked = sorted(left.items(), key=lambda item: (item[0][0], -item[1], item[0][1]))
    for (severity, code), count in ranked[:_MOST_CODES_SHOWN]:
        say(f"{count:7,}  {severity:7}  {code}")
    if len(ranked) > _MOST_CODES_SHOWN:
        say(f"{'':9}and {plural(len(ranked) - _MOST_CODES_SHOWN, 'other code')}")
    if keep_cuda and counts["error"]:
        say("Put what only AMD needs under `#ifdef __HIP_PLATFORM_AMD__`.")
    say("`porter explain CODE` says more.")


def exit_status(findings: Iterable[Finding], strict: bool = False) -> int:
    failing = ("error", "warning") if strict else ("error",)
    return int(any(finding.severity in failing for finding in findings))


class ProgressLine:
    """A counter that appears at a terminal once a run has taken a while, and then clears itself."""

    def __init__(self, verb: str) -> None:
        self._verb = verb
        self._due = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._shown = False

    def __call__(self, done: int, total: int) -> None:
        if done == total and self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        elif done < total and time.monotonic() >= self._due:
            self._due, self._shown = time.monotonic() + 0.1, True
            print(
                f"\r{self._verb} {done:,} of {total:,} files", end="", file=sys.stderr, flush=True
            )


def emit(product: bytes) -> None:
    """Writes a command's product to standard output."""
    try:
        sys.stdout.buffer.write(product)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes standard output again at exit, which would print the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(_CLOSED_PIPE)
        raise PorterError(f"cannot write to standard output: {error.strerror}") from error
