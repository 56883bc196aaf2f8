"""Token-level liberties that nvcc's front end takes and clang refuses."""

import re
from collections.abc import Iterator

from porter.model import Outcome, Span, replace
from porter.rules import rule
from porter.syntax.expressions import TOKEN
from porter.unit import Unit

_GLUED_MACRO = re.compile(r'"(?<= ")([A-Z]\w*|__\w+)')


@rule()
def needless_pastes(unit: Unit) -> Iterator[Outcome]:
    """`ns::##name` and `v.##field` paste to no single token; the tokens just stand side by side."""
    source = unit.source
    at = source.code.find("##")
    while at >= 0:
        before, after = source.skip_space_back(at), source.skip_space(at + 2)
        macro = source.macro_at(at)
        if macro and macro.body.start < before and after < macro.body.end:
            left, right = source.code[before - 1], source.code[after]
            if _cannot_join(left, right, source.word_before(at)):
                yield replace(Span(at, at + 2), "", "clang refuses a `##` that makes no token.")
        at = source.code.find("##", at + 2)


def _cannot_join(left: str, right: str, word: str) -> bool:
    is_word = (left.isalnum() or left == "_", right.isalnum() or right == "_")
    if all(is_word) or left == "," or "#" in (left, right):
        return False  # `, ##__VA_ARGS__` drops the comma
    if is_word[0]:
        # A parameter may hold an operator, a literal's prefix or a number's first digits.
        return right in "()[]{};,:" or (right == "<" and word != "operator")
    if is_word[1]:
        return left in '()[]{};:>.*&~"' and left + right != '"_'
    return TOKEN.findall(left + right) == [left, right] and (
        left in '()[]{};"' or right in '()[]{};,"'
    )


@rule()
def glued_macros(unit: Unit) -> Iterator[Outcome]:
    """`"%"PRIu64` is a user-defined literal since C++11."""
    source = unit.source
    for match in _GLUED_MACRO.finditer(source.code):
        name = match[1]
        if source.directive_at(match.start()) and not source.macro_at(match.start()):
            continue
        if name.startswith(("PRI", "SCN", "__")) or unit.scope.macros(name):
            at = match.start(1)
            yield replace(Span(at, at), " ", "clang needs a space between a literal and a macro.")


@rule("register")
def register_keyword(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for at in unit.uses("register"):
        if source.word_before(at.start) not in ("define", "undef", "ifdef", "ifndef"):
            end = at.end + (source.text[at.end : at.end + 1] == " ")
            yield replace(Span(at.start, end), "", "C++17 has no `register`, and clang refuses it.")
