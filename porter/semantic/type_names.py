"""Taking apart a type as it is written, such as `const std::vector<float4>::value_type*`."""

import re
from functools import lru_cache
from typing import NamedTuple

from porter.model import Span
from porter.semantic.declarations import FUNDAMENTAL, SPECIFIERS
from porter.semantic.types import fundamental
from porter.syntax.brackets import Brackets

_TOKEN = re.compile(r"\s*([\w$]+|::|\.\.\.|\S)")
_NO_PART = SPECIFIERS | frozenset(
    "virtual explicit template thread_local __host__ __global__ __forceinline__ __inline__"
    ' __noinline__ & ... "'.split()
)


class Part(NamedTuple):
    """A name, with its template arguments if it has any. `decltype` has its operand."""

    name: str
    arguments: tuple[str, ...] | None = None


class TypeName(NamedTuple):
    """`parts` stand between `::`. The first is empty in `::name`."""

    parts: tuple[Part, ...]
    pointers: int
    arrays: int

    @property
    def depth(self) -> int:
        return self.pointers + self.arrays


@lru_cache(maxsize=4096)
def parse_type_name(code: str) -> TypeName | None:
    """Of several names in a row the last counts, since the others are macros for attributes."""
    brackets = Brackets(code)
    parts: list[Part] = []
    builtin: list[str] = []
    pointers = arrays = at = 0
    is_qualified = False
    while match := _TOKEN.match(code, at):
        token, start, at = match[1], match.start(1), match.end()
        if token in _NO_PART:
            continue
        if token in "<([":
            close = brackets.closing_angle(start) if token == "<" else brackets.closing(start)
            if not close or (token != "[" and not parts):
                return None
            at = close + 1
            if token == "[":
                arrays += code[start + 1] != "["
            elif token == "<":
                items = brackets.split(Span(start + 1, close), declarations=True)
                parts[-1] = Part(parts[-1].name, tuple(code[a:b] for a, b in items))
            elif parts[-1].name == "decltype":
                parts[-1] = Part("decltype", (code[start + 1 : close],))
            elif parts[-1].name.startswith(("__", "alignas")):
                del parts[-1]
            else:
                return None
        elif token in "{};":  # what a macro before the type expanded to
            parts, builtin, pointers = [], [], 0
        elif token == "*":
            pointers += 1
        elif token == "::":
            parts = parts or [Part("")]
        elif token in FUNDAMENTAL:
            builtin.append(token)
        elif not token.replace("$", "_").isidentifier():
            return None
        elif not pointers:
            is_attribute = token.startswith(("__a", "alignas")) and code[at:].lstrip()[:1] == "("
            parts = [*parts, Part(token)] if is_qualified or is_attribute else [Part(token)]
        is_qualified = token == "::"
    if builtin:
        parts = [Part(fundamental(builtin))]
    return TypeName(tuple(parts), pointers, arrays) if parts else None
