"""The kernels and functions of a PTX listing."""

import re
from math import prod
from typing import NamedTuple

from porter.analysis.ptx.listing import Item, read_listing, readable_name
from porter.analysis.ptx.syntax import NAME

_PARAMETER = re.compile(rf"(?<![\w.$%])({NAME})(?: ?\[\d*\])? ?[,)]")
_MOST_THREADS = re.compile(r"\.(?:max|req)ntid (\d{1,9}(?: ?, ?\d{1,9}){0,2})")
_FEWEST_BLOCKS = re.compile(r"\.minnctapersm (\d{1,9})")
_SHARED = re.compile(r"(?:\.(?:visible|extern|weak) )*\.shared\b")
_VARIABLE = re.compile(
    rf"(?:\.v([24]) ?)?\.[bsuf](8|16|32|64|128) ({NAME})((?: ?\[\d{{1,9}}\]){{0,8}})(\[\])?$"
)
_WORD = re.compile(NAME)


class ListedFunction(NamedTuple):
    start: int
    name: str
    is_kernel: bool
    parameters: tuple[str, ...]
    launch_bounds: tuple[int, ...]
    static_shared_bytes: int | None
    dynamic_shared: bool


def listed_functions(text: str) -> list[ListedFunction]:
    """Those with a body, less the toolkit's own helpers."""
    items = read_listing(text)
    shared = _SharedMemory(items)
    return [
        ListedFunction(
            item.statement.start,
            readable_name(item.name),
            item.is_kernel,
            _parameters(item),
            _launch_bounds(item.statement.text),
            *shared.of(item.name),
        )
        for item in items
        if item.name and item.body and not item.is_library
    ]


def _parameters(item: Item) -> tuple[str, ...]:
    """nvcc writes `SYMBOL_param_0`, of which `param_0` says all."""
    names = _PARAMETER.findall(item.statement.text.partition(item.name)[2])
    return tuple(name.removeprefix(f"{item.name}_") for name in names)


def _launch_bounds(head: str) -> tuple[int, ...]:
    threads = _MOST_THREADS.search(head)
    if not threads:
        return ()
    return prod(map(int, threads[1].split(","))), *map(int, _FEWEST_BLOCKS.findall(head))


class _SharedMemory:
    """A function uses its own variables, the listing's that it names, and those of its callees."""

    def __init__(self, items: list[Item]) -> None:
        self._declarations: dict[str, list[str]] = {}
        self._uses: dict[str, set[str]] = {}
        for item in items:
            text = item.statement.text
            if item.name and item.body:
                lines = [line.statement.text for line in item.body]
                self._declarations[item.name] = list(filter(_SHARED.match, lines))
                self._uses[item.name] = set(_WORD.findall(" ".join(lines)))
            elif _SHARED.match(text):
                self._declarations[_WORD.findall(text)[-1]] = [text]
        known = set(self._declarations)
        self._uses = {name: used & known for name, used in self._uses.items()}

    def of(self, function: str) -> tuple[int | None, bool]:
        """The static bytes, and whether there is a dynamic array too."""
        reached, pending = {function}, [function]
        for name in pending:
            fresh = self._uses.get(name, set()) - reached
            reached |= fresh
            pending += fresh
        found = [_VARIABLE.search(text) for name in reached for text in self._declarations[name]]
        known = list(filter(None, found))
        total = sum(
            int(lanes or 1) * int(bits) // 8 * prod(map(int, re.findall(r"\d+", extents)))
            for lanes, bits, _, extents, unsized in (match.groups() for match in known)
            if not unsized
        )
        return total if len(known) == len(found) else None, any(match[5] for match in known)
