"""Where statements start and end, in code whose directives are blank."""

import re

from porter.syntax.brackets import Brackets

_LONGEST_STATEMENT = 2000
_BRACKET = re.compile(r"[()\[\]]")
_CONTINUES = re.compile(r"\s*+(?:[,)]|(?:__attribute__\s*\([^;]*\))?[\s*]*+(?:$|\w++\s*+,))")
_CONTROL = re.compile(r"\s*(?:(if)(?:\s+constexpr)?|for|while|switch)\s*(?=\()|\s*(do)\b")
_ELSE = re.compile(r"\s*else\b")
_BLOCK = re.compile(r"\s*(?=\{)")
_END = re.compile(r"[;({}]")


def last_delimiter(code: str, floor: int, end: int) -> int:
    """Where the last `;` or brace between two offsets is; just before `floor` if there is none."""
    found = max(code.rfind(";", floor, end), floor - 1)
    return max(found, code.rfind("{", found + 1, end), code.rfind("}", found + 1, end))


def statement_start(brackets: Brackets, offset: int) -> int:
    """Just past the `;`, brace or still open bracket that comes before `offset`."""
    code, end = brackets.code, offset
    floor = max(0, offset - _LONGEST_STATEMENT)
    passed: list[int] = []
    while not passed or (start := brackets.statement_starts.get(end, -1)) < 0:
        start = last_delimiter(code, floor, end) + 1
        if code[start - 1 : start] != "}" or not _CONTINUES.match(code, start, end):
            break
        end = brackets.opening(start - 1) or 0
        floor = max(0, end - _LONGEST_STATEMENT // 4)
        passed.append(end)
    brackets.statement_starts.update(dict.fromkeys(passed, start))
    if offset - start > 50 * _LONGEST_STATEMENT:
        return offset
    unclosed: list[int] = []
    for match in _BRACKET.finditer(code, start, offset):
        if match[0] in "([":
            unclosed.append(match.end())
        else:
            del unclosed[-1:]
    return unclosed[-1] if unclosed else start


def statement_end(brackets: Brackets, start: int) -> int:
    """Just past the statement at `start`, with all that its `if`, `else` and loops govern."""
    code, at = brackets.code, start
    unfinished: list[str] = []
    while True:
        while control := _CONTROL.match(code, at):
            unfinished.append(control[1] or control[2] or "loop")
            at = control.end() if control[2] else _past_group(brackets, control.end())
        block = _BLOCK.match(code, at)
        at = _past_group(brackets, block.end()) if block else _past_semicolon(brackets, at)
        while unfinished:
            keyword = unfinished.pop()
            if keyword == "do":
                at = _past_semicolon(brackets, at)
            elif keyword == "if" and (other := _ELSE.match(code, at)):
                at = other.end()
                break
        else:
            return at


def _past_group(brackets: Brackets, opening: int) -> int:
    return (brackets.closing(opening) or len(brackets.code) - 1) + 1


def _past_semicolon(brackets: Brackets, at: int) -> int:
    while match := _END.search(brackets.code, at):
        if match[0] in ";}":
            return match.end() if match[0] == ";" else match.start()
        at = _past_group(brackets, match.start())
    return len(brackets.code)
