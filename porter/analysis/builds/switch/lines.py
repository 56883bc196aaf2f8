"""What the switches of all build systems share."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from porter.analysis.builds import codes, flags
from porter.analysis.builds.libraries import find_library
from porter.buildfiles.words import Word
from porter.languages import SUPPORT_FOLDER
from porter.model import Change, Edit, Remark, Span, insertion, requirement
from porter.support import shadow
from porter.support.builds import PREFIX
from porter.support.nvcc import falls_short

TOOLKIT = "HIP_TOOLKIT"
"""The variable that holds what stands for the toolkit's folder, in the AMD build alone."""

OWN_HIP_BUILD = re.compile(r"(?i)\bUSE_HIP\b|\bhipcc\b")
CUDA_WORD = re.compile(r"(?i)(?<![a-z])(?:nvcc|cuda|cudart)(?![a-z])")
REASON = "The AMD build finds its compiler, headers and libraries through porter_support/."
ALWAYS_ON = "# Builds for AMD GPUs: this stands in for the CUDA toolkit, and runs hipcc."
FOLLOWS_SWITCH = "The AMD build must not use NVIDIA's toolkit."

_MARK = re.compile(rf"(?m)^[^#\n]*{SUPPORT_FOLDER}/(?:hip\.(?:mk|sh|cmake)|bin/nvcc')")
_SOUGHT = re.compile(r"(?<!\S)#.*|(?<![\w.-])(cuda\.h|cuda_runtime_api\.h)(?![\w.])")
_WAY = re.compile(rf"(?<=[/)'(])(?:\.\./)*{SUPPORT_FOLDER}")


def has_switch(text: str) -> bool:
    return SUPPORT_FOLDER in text and bool(_MARK.search(text))


def support_from(path: str) -> str:
    """The way from a file's folder to `porter_support/`."""
    return posixpath.join("../" * path.count("/"), SUPPORT_FOLDER)


def need(system: str) -> str:
    return PREFIX + system


def switch(text: str, at: int, lines: Sequence[str], needs: Sequence[str]) -> Change:
    """Puts the lines at the start of a line, as a paragraph. The needs are given on every port."""
    if has_switch(text):
        edits = list(_mended_paths(text, lines))
        return Change(edits[0].span if edits else Span(at, at), REASON * bool(edits), edits, needs)
    before = text[max(at - 3, 0) : at].replace("\r", "")
    opening = "" if before in ("", "\n") or before.endswith("\n\n") else "\n"
    opening += "\n" * (at > 0 and not before.endswith("\n"))
    closing = "" if text[at : at + 1] in ("", "\r", "\n") else "\n"
    paragraph = opening + "".join(f"{line}\n" for line in lines) + closing
    return Change(Span(at, at), REASON, [insertion(at, paragraph)], needs)


def _mended_paths(text: str, lines: Sequence[str]) -> Iterator[Edit]:
    """For a file that was moved or copied to another depth, switch and all."""
    for line in lines:
        if way := _WAY.search(line):
            before, after = re.escape(line[: way.start()].lstrip()), re.escape(line[way.end() :])
            for old in re.finditer(rf"(?m)^[ \t]*{before}({_WAY.pattern}){after}\r?$", text):
                if old[1] != way[0]:
                    yield Edit(Span(*old.span(1)), way[0])


def next_line(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)


def sought_headers(text: str) -> Iterator[Change]:
    """A build may know the toolkit by a header that no source includes."""
    for match in _SOUGHT.finditer(text):
        if match[1]:
            yield requirement(Span(*match.span()), shadow.entry(match[1], shadow.Section.HIP, ""))


def left_alone(span: Span) -> Remark:
    message = "this build has a HIP build or a USE_HIP of its own, and was left alone; use that"
    return codes.UNTRANSLATED.at(span, message)


def missing_library(name: str, span: Span) -> Iterator[Remark]:
    if (library := find_library(name)) and library.advice:
        yield codes.LIBRARY.at(span, f"the AMD build does not link {name}. {library.advice}")


def option_findings(words: Sequence[Word], for_nvcc: bool) -> Iterator[Remark]:
    """For the options and libraries that `porter_support/bin/nvcc` has no answer to."""
    for word in words:
        if word.text.startswith("-l"):
            yield from missing_library(word.text[2:], word.span)
        elif for_nvcc and word.text.startswith("-") and falls_short(word.text):
            yield codes.FLAG.at(word.span, f"{word.text}: {flags.advice_for(word.text)}")
