"""What in a listing depends on the warp size or on NVIDIA's hardware, kernel by kernel."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from porter.analysis.ptx import table
from porter.analysis.ptx.listing import Item, Line, SourceLine
from porter.analysis.ptx.syntax import NAME, parse_instruction
from porter.english import plural

LABELS = {"warp": "warp size", "nvidia": "NVIDIA only", "unknown": "unknown"}
_SPECIAL = re.compile(r"%[a-z_]{2,}\w*(?:\.[xyz])?|\bWARP_SZ\b")
_WRAPPER_HEADER = re.compile(r"(?:sm_\d+\w*|device_functions)\.(?:h|hpp)$")


class Concern(NamedTuple):
    """`place` is the line in the function itself, and `origin` the inlined code that it reaches.

    `function` is the called function that holds it, if it is not in the kernel's own body.
    """

    kind: str
    what: str
    advice: str
    place: SourceLine | None
    origin: SourceLine | None
    function: str = ""


class Found(NamedTuple):
    """`start` is the offset in the listing of the first of `times` like instructions."""

    concern: Concern
    times: int
    start: int


def concerns_by_function(items: list[Item]) -> dict[str, list[Found]]:
    """For each kernel, with what it calls; then for each function that no kernel reaches."""
    defined = {item.name: item for item in items if item.name and item.body}
    own = {name: _own_concerns(item) for name, item in defined.items()}
    mentions = {name: _mentioned(item, defined) for name, item in defined.items()}
    result, reached = {}, set()
    for name in [name for name, item in defined.items() if item.is_kernel]:
        order, seen = [name], {name}
        for function in order:
            order += [other for other in mentions[function] if other not in seen]
            seen.update(mentions[function])
        reached |= seen
        result[name] = own[name] + [
            found._replace(concern=found.concern._replace(function=function))
            for function in order[1:]
            for found in own[function]
        ]
    return result | {name: found for name, found in own.items() if found and name not in reached}


def _mentioned(item: Item, defined: dict[str, Item]) -> list[str]:
    """The functions that an item calls or takes the address of."""
    text = " ".join(line.statement.text for line in item.body if line.statement.kind != "comment")
    names = dict.fromkeys(re.findall(NAME, text))
    return [name for name in names if name in defined and not defined[name].is_kernel]


def _own_concerns(item: Item) -> list[Found]:
    counts: Counter[Concern] = Counter()
    starts: dict[Concern, int] = {}
    for line in item.body:
        for kind, what, advice in _classify(line):
            inner = [p for p in line.places[:-1] if not _WRAPPER_HEADER.search(p.file[-80:])]
            place = line.places[-1] if line.places else None
            concern = Concern(kind, what, advice, place, inner[0] if inner else None)
            counts[concern] += 1
            starts.setdefault(concern, line.statement.start)
    return [Found(concern, count, starts[concern]) for concern, count in counts.items()]


def _classify(line: Line) -> Iterator[tuple[str, str, str]]:
    if line.statement.kind != "instruction":
        return
    instruction = parse_instruction(line.statement.text)
    if not instruction or instruction.name not in table.rows_by_name():
        what = instruction.opcode if instruction else line.statement.text
        yield "unknown", what[:80], "porter does not know this instruction."
        return
    match = table.find(instruction.opcode, len(instruction.operands))
    # The compiler writes forms that inline PTX cannot use, such as `ld.param`.
    kinds = {row.kind for row in table.rows_by_name()[instruction.name] if row.cpp}
    if match and match.row.kind:
        yield match.row.kind, instruction.opcode, match.row.advice
    elif not match and len(kinds) == 1 and "" not in kinds:
        yield kinds.pop(), instruction.opcode, ""
    for name in _SPECIAL.findall(" ".join(instruction.operands)):
        if (register := table.special_register(name)) and register.kind:
            yield register.kind, name, register.advice


def totals(items: list[Item]) -> str:
    by_function = concerns_by_function(items)
    kernels = [by_function.get(item.name, []) for item in items if item.is_kernel and item.body]
    warp, nvidia = (
        sum(any(each.concern.kind == kind for each in found) for found in kernels)
        for kind in ("warp", "nvidia")
    )
    text = (
        f"{plural(len(kernels), 'kernel')}: {warp} with warp-size-dependent instructions,"
        f" {nvidia} with NVIDIA-only ones."
    )
    if not any(line.places for item in items for line in item.body):
        text += " For source lines, compile with `nvcc -ptx -lineinfo`."
    return text
