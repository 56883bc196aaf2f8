"""What porter adds for AMD to a file that nvcc still compiles, and how it knows its own again.

Each addition has a tag with a checksum of its text. While that holds, the lexer blanks it,
so that every port sees the CUDA code alone and writes the addition afresh. Once a
person has edited it, it is ordinary code for one platform, which porter leaves as it is.
"""

import re
from bisect import bisect_right
from zlib import crc32

from porter.model import Span
from porter.syntax.directives import (
    Branch,
    Conditional,
    Directive,
    find_conditionals,
    find_directives,
)
from porter.syntax.masking import without_layout

AMD = "__HIP_PLATFORM_AMD__"
TAG_START = "/* porter:"

_TAG = re.compile(r"[ \t]*/\* porter:[0-9a-f]{4} \*/")
_LOGIC = re.compile(r"[ \t]*(?:\|\||&&)")


def tag(added: str) -> str:
    checksum = crc32(without_layout(added).encode("utf-8", "replace")) & 0xFFFF
    return f"{TAG_START}{checksum:04x} */"


def opening(for_amd: str, has_other_side: bool) -> str:
    """All that comes before NVIDIA's lines, or before the `#endif` if there are none."""
    if not for_amd:
        return f"#ifndef {AMD} {tag('')}\n"
    return f"#ifdef {AMD} {tag(for_amd)}\n{for_amd}" + "#else\n" * has_other_side


def suffix(terms: str) -> str:
    """What follows a condition. `terms` starts with `||` or `&&`."""
    return f" {terms} {tag(terms)}"


def is_edited(text: str, own: list[Span], directive: Directive) -> bool:
    """Whether the directive has a tag that is in none of porter's `own` additions."""
    mark = _TAG.search(text, *directive.span)
    at = bisect_right(own, mark.end() - 1, key=lambda span: span.start) if mark else 0
    return bool(mark and not (at and mark.end() <= own[at - 1].end))


def find_additions(text: str, code: str) -> list[Span]:
    """Those that are as porter wrote them, in order."""
    found: list[Span] = []
    for chain in find_conditionals(code, find_directives(code)):
        for branch in chain:
            if mark := _TAG.search(text, *branch.directive.span):
                is_block = branch.condition.lstrip("!") == f"defined({AMD})"
                if is_block and branch is chain[0]:
                    found += _block(text, code, chain, mark[0].strip())
                else:
                    found += _suffix(text, branch, mark)
    outermost: list[Span] = []
    for span in sorted(found):
        if not outermost or outermost[-1].end <= span.start:
            outermost.append(span)
    return outermost


def without_additions(code: str, additions: list[Span]) -> str:
    """They become blank lines."""
    parts, done = [], 0
    for start, end in additions:
        lines = code[start:end].split("\n")
        parts += [code[done:start], "\n".join(" " * len(line) for line in lines)]
        done = end
    return "".join(parts) + code[done:]


def _block(text: str, code: str, chain: Conditional, written: str) -> list[Span]:
    first, last = chain[0], chain[-1]
    is_for_amd = not first.condition.startswith("!")
    others = [branch.directive.name for branch in chain[1:]]
    if last.body.end == len(code) or others not in ([], ["else"] * is_for_amd):
        return []
    if written != tag(text[first.body.start : first.body.end] if is_for_amd else ""):
        return []
    start = text.rfind("\n", 0, first.directive.span.start) + 1
    end = code.find("\n", last.body.end) + 1 or len(code)
    closing = Span(text.rfind("\n", 0, last.body.end) + 1, end)
    if is_for_amd and not others:
        return [Span(start, closing.end)]
    return [Span(start, last.body.start), closing]


def _suffix(text: str, branch: Branch, mark: re.Match[str]) -> list[Span]:
    for sign in _LOGIC.finditer(text, branch.directive.rest.start, mark.start()):
        if tag(text[sign.start() : mark.start()]) == mark[0].strip():
            return [Span(sign.start(), mark.end())]
    return []
