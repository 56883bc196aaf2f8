"""Bounded macro expansion, for working out values. Ported text is never expanded."""

from collections.abc import Callable

from porter.syntax.directives import Macro
from porter.syntax.expressions import TOKEN

_MOST_TOKENS = 5000
_MOST_DEPTH = 40


class _TooLarge(Exception):
    pass


def expand(code: str, macro_named: Callable[[str], Macro | None]) -> str:
    """`code` with macros replaced, or as it is when the expansion runs away."""
    try:
        return " ".join(_Expansion(macro_named).of(TOKEN.findall(code), (), 0))
    except _TooLarge:
        return code


class _Expansion:
    def __init__(self, macro_named: Callable[[str], Macro | None]) -> None:
        self.macro_named, self.budget = macro_named, _MOST_TOKENS

    def of(self, tokens: list[str], active: tuple[str, ...], depth: int) -> list[str]:
        self.budget -= len(tokens) + 1
        if self.budget < 0 or depth > _MOST_DEPTH:
            raise _TooLarge
        result: list[str] = []
        at = 0
        while at < len(tokens):
            token, at = tokens[at], at + 1
            may_expand = token.isidentifier() and token not in active
            macro = self.macro_named(token) if may_expand else None
            if macro and macro.parameters is None:
                result += self.of(_paste(TOKEN.findall(macro.text)), (*active, token), depth + 1)
            elif macro and macro.parameters is not None and (call := _arguments(tokens, at)):
                arguments, at = call
                values = [self.of(argument, active, depth + 1) for argument in arguments]
                body = _substitute(macro.text, macro.parameters, values)
                result += self.of(_paste(body), (*active, token), depth + 1)
            else:
                result.append(token)
        return result


def _arguments(tokens: list[str], at: int) -> tuple[list[list[str]], int] | None:
    if tokens[at : at + 1] != ["("]:
        return None
    arguments: list[list[str]] = [[]]
    depth = 1
    for position in range(at + 1, len(tokens)):
        token = tokens[position]
        depth += {"(": 1, ")": -1}.get(token, 0)
        if depth == 0:
            return arguments, position + 1
        if token == "," and depth == 1:
            arguments.append([])
        else:
            arguments[-1].append(token)
    return None


def _substitute(text: str, parameters: tuple[str, ...], arguments: list[list[str]]) -> list[str]:
    values = dict(zip(parameters, arguments, strict=False))
    if parameters[-1:] == ("...",):
        rest = arguments[len(parameters) - 1 :]
        values["__VA_ARGS__"] = [token for argument in rest for token in (",", *argument)][1:]
    return [part for token in TOKEN.findall(text) for part in values.get(token, [token])]


def _paste(tokens: list[str]) -> list[str]:
    return " ".join(tokens).replace(" ## ", "").split() if "##" in tokens else tokens
