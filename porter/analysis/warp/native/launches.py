"""The launches of a kernel, with as much of their block's shape as is certain."""

import re
from typing import NamedTuple

from porter.analysis.warp.native.program import Definition, Mention, Program
from porter.analysis.warp.native.values import Refusal
from porter.model import Span
from porter.semantic.places import Place
from porter.semantic.values import Evaluator
from porter.syntax.launches import Launch

_ARITHMETIC = re.compile(
    r"(?:std::)?(?:min|max|atoi) *#|[^?,]*(?:[\w#]\s*[+*/%]|\s-|<<|>>)[^?]*", re.S
)
_BRACKETED = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")
_INTEGER = re.compile(r"\b(?:int|unsigned|long|short|size_t|uint|u?int\d+_t)\b")
_TUNING = re.compile(r"\bcuda(?:FuncSet|FuncGetAttr|Occupancy)\w*\s*\((?:[^;()]|\([^;()]*\))*$")
_DIM3 = re.compile(r"=?\s*(?:dim3)?\s*[({](.*)[)}]", re.S)


class Shape(NamedTuple):
    """`None` is what is not known. `rows` is y times z."""

    x: int | None
    rows: int
    template_arguments: tuple[int | str, ...] | None


class KernelLaunch(NamedTuple):
    path: str
    block: Span
    shape: Shape


class UnknownShape(Refusal):
    """A launch is out of sight, or its block may have any number of dimensions."""


# A block of one dimension, from a launch about which nothing else is known.
FLAT = Shape(None, 1, None)


def launches_of(program: Program, kernel: Definition) -> list[KernelLaunch]:
    mentions = (m for m in program.mentions(kernel) if not _only_asks_about(program, m))
    found, unknown = [], None
    for mention in mentions:
        # A later launch may be known to be wrong, which counts for more.
        try:
            found.append(_launch(program, kernel, mention))
        except UnknownShape as refusal:
            unknown = unknown or refusal
    if unknown or not found:
        raise unknown or UnknownShape(f"no launch of `{kernel.function.name}` is in the tree")
    return found


def _only_asks_about(program: Program, mention: Mention) -> bool:
    code, start = program.unit(mention.path).source.code, mention.at.start
    return bool(_TUNING.search(code, max(0, start - 300), start))


def _launch(program: Program, kernel: Definition, mention: Mention) -> KernelLaunch:
    unit, where = program.unit(mention.path), program.place(mention.path, mention.at.start)
    source, name = unit.source, kernel.function.name
    launch = next(
        (x for x in source.launches.whole if x.kernel and x.kernel.holds(mention.at)), None
    )
    if not launch or not launch.block or source.macro_at(mention.at.start):
        raise UnknownShape(f"{where} uses `{name}` in a way that hides the size of its blocks")
    if program.definitions(mention.path, name) not in ([kernel], []):
        raise UnknownShape(f"the `{name}` at {where} could be one of several")
    evaluator, place = unit.semantic.sizes, Place(source, launch.block.start)
    block = source.code_of(launch.block)
    x, y, z = evaluator.dimensions(block, place)
    if x is None and _is_integer(evaluator, block, place):
        y = z = 1
    if x is not None and x % 32:
        raise Refusal(f"the block at {where} is {x} threads wide, which is not whole warps")
    if not y or not z or (x is None and not _has_known_rank(evaluator, block, place)):
        raise UnknownShape(f"the shape of the block at {where} is not known")
    given = _template_arguments(evaluator, launch, mention, place)
    return KernelLaunch(mention.path, launch.block, Shape(x, y * z, given))


def _template_arguments(
    evaluator: Evaluator, launch: Launch, mention: Mention, place: Place
) -> tuple[int | str, ...]:
    assert launch.kernel
    source = place.source
    if not source.precedes(mention.at.end, "<") or launch.kernel.end == mention.at.end:
        return ()
    inside = Span(source.skip_space(mention.at.end) + 1, launch.kernel.end - 1)
    written = [source.code_of(argument) for argument in source.brackets.split(inside)]
    values = (evaluator.integer(text, place) for text in written)
    return tuple("" if value is None else value for value in values)


def _has_known_rank(evaluator: Evaluator, code: str, place: Place, depth: int = 0) -> bool:
    """Whether `code` is a number, or a `dim3` made of numbers, and not a `dim3` from elsewhere."""
    code = (
        evaluator.macros.expand(code.strip().removeprefix("="), place.source, place.offset)
        .replace(" :: ", "::")
        .strip()
    )
    if depth > 8:
        return False
    if made := _DIM3.fullmatch(code):
        inside = made[1]
        return bool(re.search(r",\s*\d+\s*$", inside)) or _has_known_rank(
            evaluator, inside, place, depth + 1
        )
    if not code.isidentifier():
        # Arithmetic in the arguments of `shape(n * 2)` says nothing about its result.
        while (outer := _BRACKETED.sub("#", code)) != code:
            code = outer
        return bool(_ARITHMETIC.fullmatch(code))
    declarations = [binding.declaration for binding in evaluator.bindings(code, place)]
    if len(declarations) == 1 and declarations[0].type == "dim3":
        return _has_known_rank(evaluator, declarations[0].initialiser, place, depth + 1)
    return _is_integer(evaluator, code, place)


def _is_integer(evaluator: Evaluator, name: str, place: Place) -> bool:
    if not name.isidentifier():
        return False
    types = [binding.declaration.type for binding in evaluator.bindings(name, place)]
    return bool(types) and all(map(_INTEGER.search, types))
