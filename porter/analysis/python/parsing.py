"""What Python's own parser and libcst need of the interpreter, and what it must be kept from."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from threading import Lock

_DEEPEST_CALL = 20_000
# Python 3.11 parses no deeper. Later ones do, further than libcst's native stack reaches.
_DEEPEST_TREE = 3000
# Parsing changes the recursion limit and the warning filters, which all threads share.
_PARSING = Lock()


def parsable(text: str) -> str:
    """Of the same length, with `?` for each byte that was not UTF-8, as both parsers need."""
    return text.encode("utf-8", "replace").decode()


def abstract_tree(text: str) -> ast.Module:
    with _PARSING, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text)


@contextmanager
def deep_recursion() -> Iterator[None]:
    """libcst nests one level for each of a run of adjacent strings, and kernels are written so."""
    with _PARSING:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _DEEPEST_CALL))
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)


def is_too_deep_for_libcst(tree: ast.AST) -> bool:
    level = [tree]
    for _ in range(_DEEPEST_TREE):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return False
    return True


def may_overflow_libcst(text: str) -> bool:
    """For text that `ast` refused: libcst's native parser has no limit on depth of its own."""
    depth = deepest = 0
    for bracket in re.findall(r"[][(){}]", text):
        depth = max(depth + (1 if bracket in "([{" else -1), 0)
        deepest = max(deepest, depth)
    return deepest > 50 or any(len(line) > 5000 for line in text.split("\n"))


def one_byte_each(text: str) -> bytes:
    """ASCII with the offsets of `text`. Unlike `str`, bytes split and lower as Python's syntax."""
    return text.encode("ascii", "replace")


def line_starts(text: str) -> list[int]:
    return [0, *accumulate(map(len, one_byte_each(text).splitlines(keepends=True)))]
