"""Where a new statement can go in a Python file, so that it runs before some code that needs it."""

import sys
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import libcst as cst

from porter.analysis.python.module import PythonModule
from porter.model import Change, Span, insertion

Block = cst.Module | cst.IndentedBlock


class Place(NamedTuple):
    """The start of a statement of a block."""

    block: Block
    statement: cst.CSTNode


def places_around(module: PythonModule, node: cst.CSTNode) -> list[Place]:
    """The statements that hold a node, innermost first. A class's own body shows no names."""
    found = []
    while node is not module.tree:
        parent = module.parents[node]
        is_of_class = isinstance(module.parents.get(parent), cst.ClassDef)
        if isinstance(parent, cst.Module | cst.IndentedBlock) and not is_of_class:
            found.append(Place(parent, node))
        node = parent
    return found


def scope_of(module: PythonModule, node: cst.CSTNode) -> Block:
    """The body of the function that holds a node, or the module."""
    blocks = (place.block for place in places_around(module, node))
    bodies = (block for block in blocks if isinstance(module.parents.get(block), cst.FunctionDef))
    return next(bodies, module.tree)


def common_place(module: PythonModule, nodes: list[cst.CSTNode]) -> Place:
    """The last place that comes before all the nodes, which are in the order of the text."""
    last = {place.block for place in places_around(module, nodes[-1])}
    return next(place for place in places_around(module, nodes[0]) if place.block in last)


def start_of(module: PythonModule, statement: cst.CSTNode) -> int:
    decorators = getattr(statement, "decorators", ())
    return module.span(decorators[0] if decorators else statement).start


def lines_before(module: PythonModule, place: Place, lines: list[str], reason: str) -> Change:
    """Above the statement's own comment."""
    text, start = module.text, start_of(module, place.statement)
    at = _line_start(text, start)
    indent = text[at:start]
    for line in reversed(getattr(place.statement, "leading_lines", ())):
        if not line.comment:
            break
        at = _line_start(text, at - 1 - text.endswith("\r\n", 0, at))
    written = "".join(f"{indent}{line}\n" if line else "\n" for line in lines)
    return Change(Span(at, at), reason, [insertion(at, written)])


def _line_start(text: str, offset: int) -> int:
    start = text.rfind("\n", 0, offset) + 1
    return text.rfind("\r", start, offset) + 1 or start


def new_imports(
    module: PythonModule, package: str, uses: Iterable[cst.CSTNode], name: str = ""
) -> Iterator[Change]:
    """`import package as name`, for each use that lacks it.

    It goes beside an import from the package, so a script that can run without it still can.
    """
    line = f"import {package}" + (f" as {name}" if name not in ("", package) else "")
    related: dict[Block, cst.CSTNode] = {}
    bound: dict[Block, int] = {}
    binding_scopes = set()
    for local, full, alias in module.imports:
        if full.partition(".")[0] == package:
            block, statement = places_around(module, alias)[0]
            if isinstance(statement, cst.SimpleStatementLine):
                related.setdefault(block, statement)
            if local.partition(".")[0] == (name or package):
                binding_scopes.add(scope_of(module, alias))
                if isinstance(statement, cst.SimpleStatementLine):
                    bound.setdefault(block, start_of(module, statement))
    for use in module.in_order(uses):
        places = _within_scope(places_around(module, use), binding_scopes)
        at = module.span(use).start
        if any(bound.get(place.block, at + 1) <= at for place in places):
            continue
        place = _place_for_import(module, places, related, package)
        bound[place.block] = start_of(module, place.statement)
        yield lines_before(module, place, [line], f"The script now uses {package}.")


def _within_scope(places: list[Place], binding_scopes: set[Block]) -> list[Place]:
    """A function that imports a name anywhere does not see the module's."""
    ends = (index for index, place in enumerate(places) if place.block in binding_scopes)
    return places[: next(ends, len(places)) + 1]


def _place_for_import(
    module: PythonModule, places: list[Place], related: dict[Block, cst.CSTNode], package: str
) -> Place:
    for block, statement in reversed(places):
        if block in related:
            return Place(block, min(statement, related[block], key=module.span))
    if package not in sys.stdlib_module_names:
        scope = scope_of(module, places[0].statement)
        return next(place for place in places if place.block is scope)
    block, statement = places[-1]
    earlier = takewhile(lambda each: each is not statement, block.body)
    imports = [e for e in earlier if is_import(e) and "__future__" not in module.code(e)]
    later = (each for each in imports if not _sorts_before(module.code(each), package))
    return Place(block, next(later, imports[-1] if imports else statement))


def _sorts_before(line: str, package: str) -> bool:
    keyword, _, name = line.partition(" ")
    return keyword == "import" and name < package and name in sys.stdlib_module_names


def is_import(statement: cst.CSTNode) -> bool:
    first = statement.body[0] if isinstance(statement, cst.SimpleStatementLine) else None
    return isinstance(first, cst.Import | cst.ImportFrom)
