"""Where the warp intrinsics and `warpSize` mean the toolkit's, and not the project's own."""

import re

from porter.caches import per_source, per_unit
from porter.model import Span
from porter.semantic.ownership import Declaration
from porter.syntax.source import Source
from porter.tables import names_in
from porter.unit import Unit

WARP_SIZE = "warpSize"
WARP_SIZE_ATTRIBUTES = ("cudaDevAttrWarpSize", "CU_DEVICE_ATTRIBUTE_WARP_SIZE")

_NOT_A_TYPE = frozenset({"", "return", "else", "case", "do", "sizeof", "and", "or", "not"})
_DECLARATION = re.compile(r"\s*(?:(?:const|static|constexpr|unsigned)\s+)*[\w:]+\s+\w+\s*[,=]")
_ROUND_OR_CURLY = re.compile(r"[(){};]")


def warp_names() -> frozenset[str]:
    """The intrinsics, and `warpSize`."""
    return names_in("warp")


def is_shuffle(name: str) -> bool:
    return name.startswith("__shfl")


def gives_lane_mask(name: str) -> bool:
    return name.startswith(("__ballot", "__match", "__activemask"))


def is_full_mask(unit: Unit, code: str) -> bool:
    value = unit.files.evaluate(code.strip())
    return value in (-1, 0xFFFFFFFF) or (
        value is None and unit.files.expand(code).strip("() ") in ("UINT_MAX", "UINT32_MAX")
    )


def unexpanded(unit: Unit, ported: str) -> str:
    """A name of the support header, written so that no macro of the project's replaces it."""
    if not unit.files.macros(ported.rpartition("::")[2]):
        return ported
    return "32" if ported == "porter::warp_size" else f"({ported})"


@per_unit
def builtin_uses(unit: Unit) -> dict[Span, str]:
    """Each place where one of `warp_names` is the toolkit's, with the name."""
    source = unit.source
    return {
        at: name
        for name in sorted(source.names & warp_names())
        for at in source.occurrences(name)
        if not unit.is_frozen(at.start) and _is_builtin(unit, name, at)
    }


def _is_builtin(unit: Unit, name: str, at: Span) -> bool:
    source = unit.source
    if source.follows(at.start, ".", "->", "##") or source.precedes(at.end, "##"):
        return False
    if source.directive_at(at.start):
        macro = source.macro_at(at.start)
        if not macro or at.start == macro.name_at or name in (macro.parameters or ()):
            return False
    declarations = unit.ownership.declarations(name)
    if name == WARP_SIZE:
        if at in _local_warp_sizes(source):
            return False
        declarations = [d for d in declarations if not _is_local(d)]
    if not declarations:
        return True
    if any(found.source is source and found.at == at for found in declarations):
        return False
    return all(map(_is_optional_macro, declarations)) or not unit.ownership.is_own(name, at)


def _is_local(declaration: Declaration) -> bool:
    place = declaration.at.start
    return declaration.kind == "variable" and bool(declaration.source.function_at(place))


def _is_optional_macro(declaration: Declaration) -> bool:
    """A stand-in that some builds lack. Left alone, its uses would be HIP's 64-lane ones there."""
    kind, home, at = declaration
    if kind != "macro" or home.is_for_one_platform(at):
        return False
    definitions = [macro.name_at for macro in home.macros[home.code_of(at)]]
    for conditional, _ in home.branches_at(at.start):
        covered = (any(b.body.start <= d < b.body.end for d in definitions) for b in conditional)
        if conditional[-1].condition != "1" or not all(covered):
            return True
    return False


@per_source
def _local_warp_sizes(source: Source) -> set[Span]:
    """Where `warpSize` is a variable, a parameter or a template parameter of that name."""
    found, reach = set(), 0
    for at in source.occurrences(WARP_SIZE):
        if at.start >= reach and _is_declarator(source, at):
            reach = _end_of_scope(source, at)
        if at.start < reach:
            found.add(at)
    return found


def _is_declarator(source: Source, at: Span) -> bool:
    before = source.skip_space_back(at.start)
    if source.directive_at(before - 1):
        return False
    if source.word_before(before) not in _NOT_A_TYPE:
        return True
    head = re.split(r"[;{}]", source.code_without_directives[max(0, at.start - 400) : at.start])[-1]
    if source.follows(at.start, ","):
        return bool(_DECLARATION.match(head)) and head.count("(") == head.count(")")
    return bool(re.search(r"\b(?:int|unsigned|auto|\w+_t|const)\s*[*&]\s*$", head))


def _end_of_scope(source: Source, at: Span) -> int:
    code, position = source.code_without_directives, at.end
    head = re.split(r"[;{}]", code[max(0, at.start - 2000) : at.start])[-1]
    is_parameter = head.count("(") > head.count(")") or "template" in head
    is_loop = bool(re.match(r"\s*for\b", head))
    while match := _ROUND_OR_CURLY.search(code, position):
        token, position = match[0], match.end()
        if token in "({":
            position = (source.brackets.closing(match.start()) or len(code)) + 1
        is_loop = is_loop and token != ")"
        if token == "}" or (is_parameter and not is_loop and token in "{;"):
            return position
    return len(code)
