"""Whether a name is being declared where it stands, and how far such a declaration reaches."""

import re
from bisect import bisect_right
from typing import NamedTuple

from porter.caches import per_source
from porter.model import Span
from porter.semantic.declarations import Declaration, parse_statement
from porter.semantic.signatures import parameters_of
from porter.syntax.intervals import Intervals
from porter.syntax.source import Source
from porter.syntax.statements import (
    LONGEST_STATEMENT,
    last_delimiter,
    statement_end,
    statement_start,
)

_BRACE = re.compile(r"[{}]")
# A `[` may start a lambda, which declares its parameters.
_TABLE_END = re.compile(r"[;{}\[#]")
_BEFORE_DECLARATOR = re.compile(r"[\w$*&,{})\[]|(?<!-)>|(?<=:):|(?<=\.)\.")
_AFTER_DECLARATOR = re.compile(r"\s*(?:[;,)\[\]({}<]|=(?!=)|:(?!:)|__a|final\b)")
_ENUM_HEAD = re.compile(r"\s*+(class\b|struct\b)?\s*+(\w*+)[\w\s:]*+\{")
_ENUMERATOR = re.compile(r"(\w+)\s*(?:=(.*))?", re.S)
_OPENS_BODY = re.compile(r"\)\s*(?:(?:const|mutable|noexcept|override|__\w+)\s*)*(?:->[^;{}]*)?\{")
_POINTER_TO_FUNCTION = re.compile(r"\s*\w*\s*\*\s*(?:const\s+)?\w+\s*(?:\[[^\]]*\]\s*)?\)\s*[(\[]")
_ONLY_A_TYPE = re.compile(r"\s*(?!return\b|else\b|case\b)[\w:][\w\s:<>,*&]*")
_CONTROL = frozenset({"for", "if", "while", "switch", "constexpr"})


class Enumeration(NamedTuple):
    name: str
    is_scoped: bool
    body: Span


class Declarator(NamedTuple):
    """`opener` is the bracket around a declaration in a loop's head, a capture or a parameter."""

    declaration: Declaration
    opener: int | None = None
    is_parameter: bool = False
    enumeration: Enumeration | None = None


def declarator_at(source: Source, at: Span) -> Declarator | None:
    """Of all but a function that has a body, its parameters and a template's parameters."""
    code = source.code_without_directives
    before = source.skip_space_back(at.start)
    while before and (directive := source.directive_at(before - 1)) and code[before - 1] == " ":
        before = source.skip_space_back(directive.span.start)
    if not before or not _BEFORE_DECLARATOR.match(code, before - 1):
        return None
    if not _AFTER_DECLARATOR.match(code, at.end) or code[at.start] == " ":
        return None
    if code[before - 1] in "{," and "enum" in source.names:
        for enumeration in _enumerations(source).around(at.start):
            found = _enumerators(source, enumeration.body).get(at)
            return found and Declarator(found, enumeration=enumeration)
    if code[before - 1] == "[":
        return _in_square_brackets(source, at, before - 1)
    if code[before - 1] == "{" or (code[before - 1] == "," and end_of_table(source, before)):
        return None
    start = statement_start(source.statement_brackets, at.start)
    opener = code[start - 1 : start]
    if opener == "[":
        return _in_square_brackets(source, at, start - 1)
    if opener == "(":
        return _in_round_brackets(source, at, start - 1)
    found = _statement(source, start).get(at)
    # In `for (...; a & b; ...)` it is a test.
    may_be_test = found and found.indirection and not found.initialiser and opener == ";"
    if may_be_test and source.follows(statement_start(source.statement_brackets, start - 1), "("):
        return None
    return found and Declarator(found)


def end_of_table(source: Source, offset: int) -> int:
    """Where the run of values around `offset` ends; 0 if it is in none.

    It is in one if `= {` is the last delimiter, or there is none for longer than any statement.
    """
    code, floor = source.code_without_directives, max(0, offset - LONGEST_STATEMENT)
    last = last_delimiter(code, floor, offset)
    if not (floor > 0 if last < floor else code[last] == "{" and source.follows(last, "=")):
        return 0
    end = _TABLE_END.search(source.code, offset, offset + LONGEST_STATEMENT)
    return end.start() if end else offset + LONGEST_STATEMENT


def _in_square_brackets(source: Source, at: Span, opener: int) -> Declarator | None:
    """A part of a structured binding, or a lambda's capture with an initialiser."""
    brackets, name = source.statement_brackets, source.code_of(at)
    before = source.skip_space_back(opener)
    while source.follows(before, "&"):
        before = source.skip_space_back(before) - 1
    if source.word_before(before) == "auto":
        start = statement_start(brackets, before)
        in_head = brackets.code[start - 1 : start] == "("
        return Declarator(Declaration(name, at), start - 1 if in_head else None)
    close = source.precedes(at.end, "=") and brackets.closing(opener)
    if close and source.precedes(close + 1, "(", "{", "__"):
        item = next((i for i in brackets.split(Span(opener + 1, close)) if i.holds(at)), at)
        value = brackets.code[source.skip_space(at.end) : item.end]
        return Declarator(Declaration(name, at, "auto", initialiser=value), opener)
    return None


def _in_round_brackets(source: Source, at: Span, opener: int) -> Declarator | None:
    brackets, word = source.statement_brackets, source.word_before(opener)
    if word in _CONTROL:
        found = _statement(source, opener + 1).get(at)
        is_declared = found and (found.initialiser or source.precedes(at.end, ";", ","))
        return Declarator(found, opener) if found and is_declared else None
    close = brackets.closing(opener)
    if close and _holds_parameters(source, word, opener, close):
        parameters = parameters_of(source, Span(opener + 1, close))
        found = next((each for each in parameters if each.at == at and each.name), None)
        return found and Declarator(found, opener, is_parameter=True)
    if source.follows(at.start, "*") and _POINTER_TO_FUNCTION.match(brackets.code, opener + 1):
        start = statement_start(brackets, opener)
        if _ONLY_A_TYPE.fullmatch(brackets.code, start, opener) and not word.isupper():
            is_type = "typedef" in brackets.code[start:opener].split()
            specifiers = frozenset({"typedef"} if is_type else ())
            return Declarator(Declaration(source.code_of(at), at, "", specifiers, "*", pointers=1))
    return None


def _holds_parameters(source: Source, word: str, opener: int, close: int) -> bool:
    """Those of a lambda, a handler, or a function inside a function or a macro."""
    if not _OPENS_BODY.match(source.code_without_directives, close):
        return False
    if word in ("catch", "__device__", "__host__") or source.follows(opener, "]"):
        return True
    if not word:
        return "operator" in source.code[max(0, opener - 16) : opener]
    start = source.skip_space_back(opener) - len(word)
    has_result = source.follows(start, "*", "&", ">") or source.word_before(start)
    return bool(has_result) and not word.isupper() and source.word_before(start) != "else"


@per_source
def _statement(source: Source, start: int) -> dict[Span, Declaration]:
    brackets = source.statement_brackets
    code = brackets.code
    # `{a * b, c}` is a list of values.
    if code[start - 1 : start] == "{" and code.find(";", start, brackets.closing(start - 1)) < 0:
        return {}
    return {found.at: found for found in parse_statement(brackets, start, len(code))}


@per_source
def _enumerations(source: Source) -> Intervals[Enumeration]:
    brackets = source.statement_brackets
    heads = (_ENUM_HEAD.match(brackets.code, at.end) for at in source.occurrences("enum"))
    found = [
        Enumeration(head[2], bool(head[1]), Span(head.end(), close))
        for head in heads
        if head and (close := brackets.closing(head.end() - 1))
    ]
    return Intervals((each.body, each) for each in found if ";" not in source.code_of(each.body))


@per_source
def _enumerators(source: Source, body: Span) -> dict[Span, Declaration]:
    brackets = source.statement_brackets
    counts_on = "#" not in source.code_of(body)
    found, base, steps = {}, "0", 0
    for item in brackets.split(body):
        if match := _ENUMERATOR.fullmatch(brackets.code, *item):
            if match[2]:
                base, steps = match[2], 0
            value = f"= ({base}) + {steps}" if counts_on or match[2] else ""
            at = Span(*match.span(1))
            found[at] = Declaration(match[1], at, "auto", frozenset({"constexpr"}), "", (), value)
        steps += 1
    return found


def reach_of(source: Source, declarator: Declarator, body: Span) -> int:
    """Where a declaration inside the function body `body` goes out of scope."""
    brackets, opener = source.statement_brackets, declarator.opener
    if opener is not None:
        if (word := source.word_before(opener)) in _CONTROL:
            keyword = brackets.code.rfind("if" if word == "constexpr" else word, 0, opener)
            return min(statement_end(brackets, keyword), body.end)
        brace = brackets.code.find("{", brackets.closing(opener) or opener, body.end)
        return brackets.closing(brace) or body.end if brace >= 0 else body.end
    if enumeration := declarator.enumeration:
        if enumeration.is_scoped:
            return enumeration.body.end
        return block_around(source, enumeration.body.start - 2, body).end
    return block_around(source, declarator.declaration.at.start, body).end


def block_around(source: Source, offset: int, body: Span) -> Span:
    """The inside of the innermost braces around `offset`, in the function body `body`."""
    braces, blocks = _blocks(source, body)
    return blocks[bisect_right(braces, offset) - 1]


@per_source
def _blocks(source: Source, body: Span) -> tuple[list[int], list[Span]]:
    """Each brace in `body`, and the block that is open after it."""
    braces = [match.start() for match in _BRACE.finditer(source.code_without_directives, *body)]
    openers, ends, unclosed = [], {}, [body.start]
    for brace in braces:
        if source.code[brace] == "{":
            unclosed.append(brace)
        elif len(unclosed) > 1:
            ends[unclosed.pop()] = brace
        openers.append(unclosed[-1])
    return braces, [Span(opener + 1, ends.get(opener, body.end)) for opener in openers]
