"""Finding the statement around a name, and so whether the name is being declared there."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from porter.caches import per_source
from porter.model import Span
from porter.semantic.declarations import Declaration, parse_parameters, parse_statement
from porter.syntax.brackets import Brackets
from porter.syntax.source import Source

_LONGEST_STATEMENT = 2000
_BRACKET = re.compile(r"[()\[\]]")
_BRACE = re.compile(r"[{}]")
_CONTINUES = re.compile(r"\s*+(?:[,)]|(?:__attribute__\s*\([^;]*\))?[\s*]*+(?:$|\w++\s*+,))")
_BEFORE_DECLARATOR = re.compile(r"[\w$*&>,{})\[]")
_AFTER_DECLARATOR = re.compile(r"\s*(?:[;,)\[\]({}<]|=(?!=)|:(?!:)|__a|final\b)")
_ENUM_HEAD = re.compile(r"\benum\b[^;{}()]*$")
_CONTROL = frozenset({"for", "if", "while", "switch", "catch"})


@per_source
def statement_brackets(source: Source) -> Brackets:
    return Brackets(source.code_without_directives)


def words_in(code: str, name: str, span: Span) -> Iterator[Span]:
    """Where `name` stands as a whole word inside `span`."""
    start = code.find(name, *span)
    while start >= 0:
        end = start + len(name)
        edges = f"{code[start - 1 : start]}{code[end : end + 1]}"
        if not any(char.isalnum() or char in "_$" for char in edges):
            yield Span(start, end)
        start = code.find(name, end, span.end)


def statement_start(brackets: Brackets, offset: int) -> int:
    """Just past the `;`, brace or still open bracket that comes before `offset`."""
    code, end = brackets.code, offset
    floor = max(0, offset - _LONGEST_STATEMENT)
    while True:
        start = max(floor - 1, *[code.rfind(char, floor, end) for char in ";{}"]) + 1
        if code[start - 1 : start] != "}" or not _CONTINUES.match(code, start, end):
            break
        end = brackets.opening(start - 1) or 0
        floor = max(0, end - _LONGEST_STATEMENT // 4)
        if offset - end > 50 * _LONGEST_STATEMENT:
            return start
    unclosed: list[int] = []
    for match in _BRACKET.finditer(code, start, offset):
        if match[0] in "([":
            unclosed.append(match.end())
        else:
            del unclosed[-1:]
    return unclosed[-1] if unclosed else start


@per_source
def declaration_at(source: Source, at: Span) -> Declaration | None:
    """The declaration whose name is at `at`, if that is one."""
    code, brackets = source.code_without_directives, statement_brackets(source)
    before = code[max(0, at.start - 400) : at.start].rstrip()[-1:]
    if not _BEFORE_DECLARATOR.match(before) or not _AFTER_DECLARATOR.match(code, at.end):
        return None
    start = statement_start(brackets, at.start)
    opener, name = code[start - 1 : start], code[at.start : at.end]
    head = code[max(0, start - 200) : max(0, start - 1)].rstrip()
    if opener == "[":
        return Declaration(name, at) if head.rstrip("& ").endswith("auto") else None
    if opener == "{" and "enum" in head and _ENUM_HEAD.search(head):
        return _enumerators(source, start - 1).get(at)
    if opener == "(" and head.endswith("]"):
        inside = Span(start, brackets.closing(start - 1) or start)
        is_parameter = any(found.at == at for found in parse_parameters(brackets, inside))
        return Declaration(name, at) if is_parameter else None
    if opener == "(" and source.word_before(start - 1) not in _CONTROL:
        return None
    found = _statement(source, start).get(at)
    return None if found and opener == "(" and not found.initialiser else found


@per_source
def _statement(source: Source, start: int) -> dict[Span, Declaration]:
    brackets = statement_brackets(source)
    return {found.at: found for found in parse_statement(brackets, start, len(brackets.code))}


@per_source
def _enumerators(source: Source, brace: int) -> dict[Span, Declaration]:
    brackets = statement_brackets(source)
    body = Span(brace + 1, brackets.closing(brace) or brace + 1)
    counts_on = "#" not in source.code_of(body)
    found, base, steps = {}, "0", 0
    for item in brackets.split(body):
        if match := re.compile(r"(\w+)\s*(?:=(.*))?", re.S).fullmatch(brackets.code, *item):
            if match[2]:
                base, steps = match[2], 0
            value = f"= ({base}) + {steps}" if counts_on or match[2] else ""
            at = Span(*match.span(1))
            found[at] = Declaration(match[1], at, "auto", frozenset({"constexpr"}), "", (), value)
        steps += 1
    return found


def reach_of(source: Source, declaration: Declaration, body: Span) -> int:
    """Where a declaration inside the function body `body` goes out of scope."""
    code, brackets = source.code_without_directives, statement_brackets(source)
    at = declaration.at.start
    start = statement_start(brackets, at)
    if code[start - 1] == "(" and (close := brackets.closing(start - 1)):
        # A loop's or lambda's variable lives as long as the statement or body that follows.
        brace, semicolon = code.find("{", close, body.end), code.find(";", close, body.end)
        if 0 <= brace < semicolon:
            return brackets.closing(brace) or body.end
        return semicolon if semicolon >= 0 else body.end
    if code[start - 1] == "{" and _ENUM_HEAD.search(code, max(0, start - 200), start - 1):
        at = start - 2
    braces, ends = _blocks(source, body)
    return ends[bisect_right(braces, at) - 1]


@per_source
def _blocks(source: Source, body: Span) -> tuple[list[int], list[int]]:
    """Each brace in `body`, and where the block that is open after it ends."""
    matches = list(_BRACE.finditer(source.code_without_directives, *body))
    ends, closers = [], [body.end]
    for match in reversed(matches):
        ends.append(closers[-1])
        if match[0] == "}":
            closers.append(match.start())
        elif len(closers) > 1:
            closers.pop()
    return [match.start() for match in matches], ends[::-1]
