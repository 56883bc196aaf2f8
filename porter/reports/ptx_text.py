"""The two texts that `porter ptx` prints."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from porter.analysis.ptx.concerns import LABELS, Found, concerns_by_function
from porter.analysis.ptx.listing import Item, Line, SourceLine, readable_name
from porter.analysis.ptx.syntax import Statement, parse_instruction, split_list

_WIDEST_COLUMN = 64
_DEEPEST_INDENT = 16


class Shown(NamedTuple):
    directives: bool = False
    comments: bool = False
    library: bool = False


def summary(items: list[Item]) -> Iterator[str]:
    by_function = concerns_by_function(items)
    kernels = {item.name for item in items if item.is_kernel}
    files = _short_names(items)
    for name, found in by_function.items():
        readable = readable_name(name)
        symbol = f"  ({name})" if readable != name else ""
        yield f"{'kernel' if name in kernels else 'function'} {readable}{symbol}"
        yield from _table([_cells(each, files) for each in found]) or [
            "  nothing that depends on the warp size or on NVIDIA's hardware"
        ]
        yield ""
    advice = {
        (each.concern.what.partition(".")[0], each.concern.advice): None
        for found in by_function.values()
        for each in found
        if each.concern.advice
    }
    yield from (f"{what}: {text}" for what, text in advice)


def _short_names(items: list[Item]) -> dict[str, str]:
    """Each source file by the shortest end of its path that no other has."""
    paths = {place.file for item in items for line in item.body for place in line.places}
    parts = {path: re.split(r"[\\/]", path) for path in paths}
    short: dict[str, str] = {}
    for length in (1, 2, 3):
        ends: dict[str, list[str]] = {}
        for path in paths:
            ends.setdefault("/".join(parts[path][-length:]), []).append(path)
        short = {same[0]: end for end, same in ends.items() if len(same) == 1} | short
    return {path: short.get(path, path) for path in paths}


def _short(place: SourceLine, files: dict[str, str]) -> str:
    return f"{files[place.file]}:{place.line}"


def _cells(found: Found, files: dict[str, str]) -> list[str]:
    concern = found.concern
    remarks = [f"{found.times} times"] * (found.times > 1)
    remarks += [f"in {readable_name(concern.function)}"] * bool(concern.function)
    remarks += [f"from {_short(concern.origin, files)}"] if concern.origin else []
    place = _short(concern.place, files) if concern.place else "(no line)"
    return [place, LABELS[concern.kind], concern.what, ", ".join(remarks)]


def _table(rows: list[list[str]]) -> list[str]:
    widths = [min(_WIDEST_COLUMN, max(map(len, column))) for column in zip(*rows, strict=True)]
    return [("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def listing(items: list[Item], shown: Shown) -> Iterator[str]:
    files = _short_names(items)
    for item in items:
        if (item.is_library and not shown.library) or not _is_shown(item.statement, shown):
            continue
        if item.name:
            yield from _head(item)
        else:
            yield _text(item.statement)
        yield from _body((x for x in item.body if _is_shown(x.statement, shown)), files)
        if item.name:
            yield ""


def _is_shown(statement: Statement, shown: Shown) -> bool:
    if statement.kind == "comment":
        return shown.comments
    is_data = re.match(r"(?:\.\w+ ){0,2}\.(?:global|const|shared|local)\b", statement.text)
    return shown.directives or statement.kind != "directive" or bool(is_data)


def _head(item: Item) -> Iterator[str]:
    before, name, after = item.statement.text.partition(item.name)
    listed = re.match(r" ?\(([^()]*)\) ?(.*)", after)
    end = "" if item.body else ";"
    if not listed or not listed[1].strip():
        yield item.statement.text + end
        return
    yield f"{before}{name}("
    yield from ",\n".join(f"    {each}" for each in split_list(listed[1])).split("\n")
    yield f") {listed[2]}".rstrip() + end


def _body(lines: Iterable[Line], files: dict[str, str]) -> Iterator[str]:
    last = None
    for line in lines:
        kind = line.statement.kind
        indent = "    " * min(line.depth, _DEEPEST_INDENT)
        if kind == "label":
            indent = indent[2:]
        text = indent + _text(line.statement)
        if kind == "instruction" and line.places and line.places[-1] != last:
            last = line.places[-1]
            text = f"{text:<72}  // {_short(last, files)}"
        yield from text.split("\n")


def _text(statement: Statement) -> str:
    text = statement.text
    if statement.kind == "instruction" and (instruction := parse_instruction(text)):
        guard = f"@{instruction.guard} " if instruction.guard else ""
        operands = re.sub(r"(?<=\() | (?=\))", "", ", ".join(instruction.operands))
        return f"{guard}{instruction.opcode} {operands}".rstrip() + ";"
    ends_with_line = re.match(r"\.(?:version|target|address_size|file|loc|section|b\d+)\b", text)
    return text + ";" * (statement.kind in ("directive", "instruction") and not ends_with_line)
