"""What porter adds for AMD to a file that nvcc still compiles, and how it knows its own again.

Each addition has a tag with a checksum of its text. While that holds, the lexer blanks the addition
like a comment, so that every port sees the CUDA code alone and writes the addition afresh. Once a
person has edited it, it is ordinary code for one platform, which porter leaves as it is.
"""

import re
from zlib import crc32

from porter.model import Span
from porter.syntax.directives import Branch, Conditional, find_conditionals, find_directives

AMD = "__HIP_PLATFORM_AMD__"
TAG_START = "/* porter:"

_TAG = re.compile(r"[ \t]*/\* porter:[0-9a-f]{4} \*/")
_LOGIC = re.compile(r"[ \t]*(?:\|\||&&)")


def without_layout(text: str) -> str:
    """What a formatter leaves alone."""
    return "".join(text.replace("\\", "").split())


def tag(added: str) -> str:
    checksum = crc32(without_layout(added).encode("utf-8", "replace")) & 0xFFFF
    return f"{TAG_START}{checksum:04x} */"


def around(for_amd: str, for_nvidia: bool) -> tuple[str, str]:
    """What goes before and after NVIDIA's lines, if there are any."""
    if not for_amd:
        return f"#ifndef {AMD} {tag('')}\n", "#endif\n"
    opening = f"#ifdef {AMD} {tag(for_amd)}\n{for_amd}"
    return opening + "#else\n" * for_nvidia, "#endif\n"


def suffix(terms: str) -> str:
    """What follows a condition. `terms` starts with `||` or `&&`."""
    return f" {terms} {tag(terms)}"


def is_tagged(text: str, branch: Branch) -> bool:
    return bool(_TAG.search(text, *branch.directive.span))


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
    return sorted(found)


def _block(text: str, code: str, chain: Conditional, written: str) -> list[Span]:
    first, last = chain[0], chain[-1]
    is_for_amd = not first.condition.startswith("!")
    others = [branch.directive.name for branch in chain[1:]]
    if last.body.end == len(code) or others not in ([], ["else"] * is_for_amd):
        return []
    if written != tag(text[first.body.start : first.body.end] if is_for_amd else ""):
        return []
    start = _line(text, first.directive.span.start).start
    closing = _line(text, last.body.end)
    if is_for_amd and not others:
        return [Span(start, closing.end)]
    return [Span(start, last.body.start), closing]


def _suffix(text: str, branch: Branch, mark: re.Match[str]) -> list[Span]:
    for sign in _LOGIC.finditer(text, branch.directive.rest.start, mark.start()):
        if tag(text[sign.start() : mark.start()]) == mark[0].strip():
            return [Span(sign.start(), mark.end())]
    return []


def _line(text: str, offset: int) -> Span:
    return Span(text.rfind("\n", 0, offset) + 1, text.find("\n", offset) + 1 or len(text))
