"""Integer constant expressions, with `None` for whatever cannot be known."""

import operator
import re
from collections.abc import Callable

MaybeInt = int | None
# Gets a name (`N`, `ns::N`, `block.x`) or a whole call (`defined(X)`, `sizeof(T)`), as written.
Lookup = Callable[[str], MaybeInt]

TOKEN = re.compile(r"\.?\d(?:[eEpP][-+]|[\w.'])*|[\w$]+|::|->|##|\.\.\.|<<|>>|[<>=!]=|&&|\|\||\S")
_INTEGER = re.compile(r"(0[xX][\da-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)([uUlLzZ]*)")
_MOST_TOKENS = 2000
_MOST_DEPTH = 60
_WORD = 1 << 32
_TYPE_WORD = re.compile(r"const|(un)?signed|int|long|(std::)?(size_t|u?int(32|64)_t)|uint")
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS, 1) for sign in signs.split()}


def _divide(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda a, b: a - b * _divide(a, b),
}


def integer(literal: str) -> MaybeInt:
    """The value of a C++ integer literal."""
    match = _INTEGER.fullmatch(literal.replace("'", "")) if len(literal) < 100 else None
    if not match:
        return None
    digits = match[1]
    value = int(digits, 8) if digits[0] == "0" and digits.isdigit() else int(digits, 0)
    return value if value < _WORD * _WORD else None


def evaluate(text: str, lookup: Lookup = lambda name: None) -> MaybeInt:
    """The value of masked code. `0 && unknown` is 0. Results are not wrapped: `~0u` is -1."""
    if text.isdigit():
        return integer(text)
    tokens = TOKEN.findall(text)
    if len(tokens) > _MOST_TOKENS:
        return None
    parser = _Parser(tokens, lookup)
    try:
        value = parser.conditional(0)
    except _Malformed:
        return None
    return value if parser.peek() == "" else None


class _Malformed(Exception):
    pass


class _Parser:
    def __init__(self, tokens: list[str], lookup: Lookup) -> None:
        self.tokens, self.lookup, self.at = tokens, lookup, 0

    def peek(self) -> str:
        return self.tokens[self.at] if self.at < len(self.tokens) else ""

    def take(self, expected: str | None = None) -> str:
        token = self.peek()
        if not token or expected not in (None, token):
            raise _Malformed
        self.at += 1
        return token

    def conditional(self, depth: int) -> MaybeInt:
        value = self.binary(1, depth)
        if self.peek() != "?":
            return value
        self.take()
        yes = self.conditional(depth + 1)
        self.take(":")
        no = self.conditional(depth + 1)
        if value is None:
            return yes if yes == no else None
        return yes if value else no

    def binary(self, level: int, depth: int) -> MaybeInt:
        left = self.unary(depth)
        while (found := _PRECEDENCE.get(self.peek(), 0)) >= level:
            sign = self.take()
            left = _apply(sign, left, self.binary(found + 1, depth + 1))
        return left

    def unary(self, depth: int) -> MaybeInt:
        if depth > _MOST_DEPTH:
            raise _Malformed
        token = self.take()
        if token in ("+", "-", "~", "!"):
            value = self.unary(depth + 1)
            if value is None:
                return None
            return {"+": value, "-": -value, "~": ~value, "!": int(not value)}[token]
        if token == "(":
            if self.skip_integer_type(")"):
                return self.unary(depth + 1)
            value = self.conditional(depth + 1)
            self.take(")")
            return value
        if token == "static_cast" and self.take("<") and self.skip_integer_type(">"):
            return self.unary(depth + 1)
        if token[0].isdigit() or token[0] == ".":
            return integer(token)
        return self.name(token, depth)

    def skip_integer_type(self, closer: str) -> bool:
        ahead = self.tokens[self.at : self.at + 6]
        if closer not in ahead[1:]:
            return False
        written = " ".join(ahead[: ahead.index(closer)]).replace(" :: ", "::")
        if not written or not all(map(_TYPE_WORD.fullmatch, written.split())):
            return False
        self.at += ahead.index(closer) + 1
        return True

    def name(self, name: str, depth: int) -> MaybeInt:
        if name == "::":
            name += self.take()
        if not name.removeprefix("::").replace("$", "_").isidentifier():
            raise _Malformed
        while self.peek() in ("::", ".", "->"):
            name += self.take() + self.take()
        if name == "defined" and self.peek() != "(":
            return self.lookup(f"defined({self.take()})")
        if self.peek() != "(":
            return int(name == "true") if name in ("true", "false") else self.lookup(name)
        name = name.removeprefix("::")
        if _TYPE_WORD.fullmatch(name):
            return self.unary(depth + 1)
        start, open_brackets = self.at + 1, 0
        while open_brackets := open_brackets + {"(": 1, ")": -1}.get(self.take(), 0):
            pass
        return self.lookup(f"{name}({' '.join(self.tokens[start : self.at - 1])})")


def _apply(sign: str, left: MaybeInt, right: MaybeInt) -> MaybeInt:
    if sign in ("&&", "||"):
        deciding = sign == "||"
        if any(side is not None and bool(side) == deciding for side in (left, right)):
            return int(deciding)
        return None if left is None or right is None else int(not deciding)
    if left is None or right is None:
        return None
    if (sign in ("/", "%") and right == 0) or (sign in ("<<", ">>") and not 0 <= right < 64):
        return None
    # Without types, a negative operand may stand for a large unsigned one.
    if sign == ">>" and left < 0:
        return None
    value = int(_OPERATIONS[sign](left, right))
    return value if abs(value) < _WORD * _WORD else None
