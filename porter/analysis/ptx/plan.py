"""Translating all the inline PTX of a file, with the state that passes between its statements."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from porter.analysis.ptx import table
from porter.analysis.ptx.asm import Asm, asms_of
from porter.analysis.ptx.statement import Surroundings, Translation, declared_registers, translate
from porter.analysis.ptx.syntax import NAME, parse_instruction
from porter.analysis.ptx.table import PtxType, Untranslatable
from porter.analysis.ptx.values import PtxValue
from porter.caches import per_source
from porter.model import Span
from porter.project.file_sets import FileSet
from porter.project.index import Project
from porter.project.visible import VisibleFiles
from porter.syntax.masking import words
from porter.syntax.source import Source

THREAD_CARRY = "porter::ptx_carry()"
_LOCAL_CARRY = "ptx_carry"
_LAMBDA = re.compile(r"\]\s*(?:[({]|__device__|__host__)")
_BRACE = re.compile(r"[{}]")


class Site(NamedTuple):
    """`declarations` go just after the brace at `declare_at`, for several statements to share."""

    asm: Asm
    translation: Translation | None = None
    problem: str = ""
    declarations: tuple[str, ...] = ()
    declare_at: int = 0


class _CarryUse(NamedTuple):
    reads: bool
    writes: bool


class _Chain(NamedTuple):
    """The carry instructions of one function or macro.

    An open chain reads a flag that other code set, or sets one only for other code. `setter` names
    its owner if it leaves the flag set; `passes_over` has the names between its statements.
    """

    is_open: bool
    setter: str
    passes_over: frozenset[str]


class _Group(NamedTuple):
    """The statements of one function or macro."""

    body: Span | None
    asms: list[Asm]


def plan(
    source: Source,
    asms: Iterable[Asm] | None = None,
    neighbours: FileSet | None = None,
    in_kernel: Callable[[int], bool] | None = None,
    is_long: Callable[[Span], bool] = lambda variable: False,
) -> list[Site]:
    """`neighbours` are the other files of the unit, which a carry chain may pass through.

    `is_long` says whether a variable is surely a 64-bit integer.
    """
    if asms is None:
        return _default_plan(source)
    groups = _groups(source, list(asms))
    carries_escape = any(_carry_uses(asm) for group in groups for asm in group.asms) and (
        _carries_escape(list(_chains(source, groups)), neighbours)
        or bool(neighbours and neighbours.where(_lets_carries_escape, neighbours.project))
    )
    in_kernel = in_kernel or _plain_kernel_test(source)
    return [
        site
        for group in groups
        for site in _sites(source, group, carries_escape, in_kernel, is_long)
    ]


@per_source
def _default_plan(source: Source) -> list[Site]:
    return plan(source, with_scope_marks(asms_of(source), lambda asm: asm.is_ptx))


def with_scope_marks(asms: list[Asm], is_ptx: Callable[[Asm], bool]) -> list[Asm]:
    """The PTX statements, and those that hold only braces, which open and close PTX scopes."""
    return [asm for asm in asms if is_ptx(asm) or re.fullmatch(r"\s*[{}][\s{};]*", asm.text)]


def _plain_kernel_test(source: Source) -> Callable[[int], bool]:
    def in_kernel(offset: int) -> bool:
        function = source.function_at(offset)
        return bool(function and "__global__" in source.code[function.span.start : offset][:400])

    return in_kernel


def _groups(source: Source, asms: list[Asm]) -> list[_Group]:
    def body(asm: Asm) -> Span | None:
        if directive := source.directive_at(asm.span.start):
            return directive.span
        function = source.function_at(asm.span.start)
        return function.body if function else None

    ordered = sorted(((body(asm), asm) for asm in asms), key=lambda pair: pair[0] or pair[1].span)
    return [
        _Group(span, [asm for _, asm in pairs])
        for span, pairs in groupby(ordered, key=lambda pair: pair[0])
    ]


def _carry_uses(asm: Asm) -> list[_CarryUse]:
    uses = []
    for statement in asm.statements:
        instruction = parse_instruction(statement.text)
        match = instruction and table.find(instruction.opcode, len(instruction.operands))
        if instruction and match and "$carry" in match.row.cpp:
            # A write that a predicate may skip passes the older flag on.
            reads = "$carryin" in match.row.cpp or bool(instruction.guard)
            writes = "$carryout" in match.row.cpp
            uses.append(_CarryUse(reads, writes))
    return uses


def _chains(source: Source, groups: list[_Group]) -> Iterator[_Chain]:
    for _, asms in groups:
        each = [_carry_uses(asm) for asm in asms]
        if uses := [use for own in each for use in own]:
            start = asms[0].span.start
            owner = source.macro_at(start) or source.function_at(start)
            passes = any(own and own[0].reads for own in each)
            between = source.code[start : asms[-1].span.end] if passes else ""
            yield _Chain(
                is_open=uses[0].reads or not any(use.reads for use in uses),
                setter=owner.name if owner and uses[-1].writes else "",
                passes_over=frozenset(words(between)),
            )


@per_source
def _carry_chains_in(source: Source) -> list[_Chain]:
    if not re.search(r"\.cc\b|addc|subc|madc", source.text):
        return []
    return list(_chains(source, _groups(source, asms_of(source))))


def _carries_escape(chains: list[_Chain], others: FileSet | None) -> bool:
    """Whether one of the chains is open, or crosses one that is here or in the other files."""
    setters, passed = _setters(chains), _passed(chains)
    if any(chain.is_open for chain in chains) or not setters.isdisjoint(passed):
        return True
    return bool(
        others and (others.listed(passed, _setters_in) or others.listed(setters, _passed_in))
    )


def _lets_carries_escape(source: Source, project: Project) -> bool:
    chains = _carry_chains_in(source)
    return bool(chains) and _carries_escape(chains, VisibleFiles(source, project).around)


def keeps_borrow(source: Source) -> bool:
    """Whether an older porter made the thread's flag a borrow here: the opposite of NVIDIA's."""
    code = source.code
    return f"- {THREAD_CARRY}" in code or (THREAD_CARRY in code and "porter::ptx_sub_cc" in code)


def _setters(chains: list[_Chain]) -> set[str]:
    return {chain.setter for chain in chains}


def _passed(chains: list[_Chain]) -> set[str]:
    return {name for chain in chains for name in chain.passes_over}


def _setters_in(source: Source) -> set[str]:
    return _setters(_carry_chains_in(source))


def _passed_in(source: Source) -> set[str]:
    return _passed(_carry_chains_in(source))


def _sites(
    source: Source,
    group: _Group,
    carries_escape: bool,
    in_kernel: Callable[[int], bool],
    is_long: Callable[[Span], bool],
) -> Iterator[Site]:
    uses = [_carry_uses(asm) for asm in group.asms]
    registers, clash = _shared_registers(group.asms)
    passes_carry = any(each and each[0].reads for each in uses)
    block = _common_block(source, group) if registers or passes_carry else None
    carry = ""
    if carries_escape or passes_carry:
        carry = _LOCAL_CARRY if block is not None and not carries_escape else THREAD_CARRY
    if registers and block is None:
        clash = clash or "they are not in one plain block"
    shared = {n: PtxValue("ptx_reg_" + re.sub(r"\W", "", n), t) for n, t in registers.items()}
    declarations = [f"{value.type.cpp} {value.text} = 0;" for value in shared.values()]
    declarations += [f"bool {carry} = false;"] if carry == _LOCAL_CARRY else []
    lambda_ = group.body and _LAMBDA.search(source.code, *group.body)
    for asm in group.asms:
        at = asm.span.start
        returns = not (source.directive_at(at) or (lambda_ and lambda_.start() < at))
        around = Surroundings(carry, shared, returns and in_kernel(at), is_long)
        try:
            if clash and not registers.keys().isdisjoint(re.findall(NAME, _text(asm))):
                raise Untranslatable(
                    f"several statements share a PTX register, but {clash}:"
                    " join them into one statement, and port again"
                )
            translation = translate(source, asm, around)
        except Untranslatable as error:
            yield Site(asm, problem=str(error))
        else:
            yield Site(asm, translation, "", () if clash else (*declarations,), block or 0)
            declarations = []


def _text(asm: Asm) -> str:
    return " ".join(statement.text for statement in asm.statements)


def _shared_registers(asms: list[Asm]) -> tuple[dict[str, PtxType], str]:
    """The registers that one statement declares and another uses, and what stops sharing them."""
    shared: dict[str, PtxType] = {}
    ambiguous: set[str] = set()
    first_types: dict[str, PtxType] = {}
    scopes: list[dict[str, tuple[PtxType, Span]]] = [{}]
    for asm in asms if len(asms) > 1 else []:
        for statement in asm.statements:
            if statement.kind == "open":
                scopes = [*scopes[-64:], {}]
            elif statement.kind == "close":
                scopes = scopes[:-1] or [{}]
            elif declared := declared_registers(statement):
                for name, type_ in declared.items():
                    hides = any(name in scope for scope in scopes[:-1])
                    if hides or first_types.setdefault(name, type_).cpp != type_.cpp:
                        ambiguous.add(name)
                    scopes[-1][name] = type_, asm.span
            else:
                for name in re.findall(rf"(?<![.\w]){NAME}", statement.text):
                    found = next((scope[name] for scope in scopes[::-1] if name in scope), None)
                    if found and found[1] != asm.span:
                        shared[name] = found[0]
    unclear = sorted(ambiguous.intersection(shared))
    return shared, f"`{unclear[0]}` names more than one" if unclear else ""


def _common_block(source: Source, group: _Group) -> int | None:
    """The offset just inside the innermost braces around all of the group's statements."""
    if not group.body:
        return None
    first, last = group.asms[0].span.start, group.asms[-1].span.end
    code = source.code if source.directive_at(first) else source.code_without_directives
    stack: list[int] = []
    for brace in _BRACE.finditer(code, group.body.start, first):
        stack = [*stack, brace.end()] if brace[0] == "{" else stack[:-1]
    depth = lowest = 0
    for brace in _BRACE.finditer(code, first, last):
        depth += 1 if brace[0] == "{" else -1
        lowest = min(lowest, depth)
    for start in reversed(stack[: max(0, len(stack) + lowest)]):
        if _LAMBDA.search(code, start, last):
            return None
        in_switch = re.compile(r"\s*(?:case|default)\b").match(code, start)
        in_branch = any(not b.body.holds(Span(first, last)) for _, b in source.branches_at(start))
        if not (in_switch or in_branch):
            return start
    return None
