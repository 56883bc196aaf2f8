"""Arithmetic on `CUdeviceptr`, which is an integer in CUDA and a `void*` in HIP."""

import re
from collections.abc import Iterator

from porter.analysis.variables import declared_as, indirections, variable_before
from porter.model import Change, Edit, FindingKind, Outcome, Span, insertion, replace
from porter.rules import rule
from porter.syntax.source import Source
from porter.unit import Unit

POINTER_ARITHMETIC = FindingKind(
    "device-pointer-arithmetic",
    "error",
    "A CUdeviceptr is used as a number.",
    "HIP's hipDeviceptr_t is a void*. porter casts it where an offset is added, and cannot where"
    " its bits are changed.",
    "Cast it to uintptr_t for the calculation, and cast the result back to hipDeviceptr_t.",
    "CUdeviceptr aligned = base & ~255ull;",
)

_TYPE = "CUdeviceptr"
_REASON = "hipDeviceptr_t is a void*, so offsets need a byte pointer."
_OPERATOR = re.compile(r"\s*(\+=|-=|\+(?!\+)|-(?![->])|%(?!=)|&(?!&)|\|(?!\|)|[\^/]|>>|\+\+|--)")
_CAST_OPERAND = re.compile(r"\s*&?[\w.]+(?:->\w+|\[[^\[\]]*\])*\s*(?:\+(?![+=])|-(?![->=]))")
_COPY = re.compile(r"(?<![=!<>+*/%&|^-])=\s*([A-Za-z_]\w*)\s*;")
_STORE_THROUGH_CAST = re.compile(rf"\s*\*[^=]*\b{_TYPE}\s*\*\s*[)>][^=]*")
_INTEGERS = ("size_t", "uintptr_t", "uint64_t", "long")
_ADDS = re.compile(r"[\w)\]]\s*[+-]$")


@rule()
def device_pointers(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    homes = [home for home in unit.files.visible if _TYPE in home.names]
    # C compilers allow arithmetic on void*.
    if not homes or unit.path.endswith(".c") or _TYPE in unit.tables.names.users:
        return
    for cast in unit.uses(_TYPE):
        is_cast = source.follows(cast.start, "(") and source.precedes(cast.end, ")")
        if is_cast and _CAST_OPERAND.match(source.code, source.skip_space(cast.end) + 1):
            yield replace(cast, "char*", _REASON)
    yield from _conversions(unit)
    names = {home.code_of(at) for home in homes for at in declared_as(home, _TYPE)}
    for name in sorted(names & source.names):
        for at in source.occurrences(name):
            if operand := _operand(unit, at):
                yield from _adapt(source, operand)


def _conversions(unit: Unit) -> Iterator[Outcome]:
    """Plain assignments between a `CUdeviceptr` and an integer variable."""
    source = unit.source

    def has_type(at: Span | None, *types: str) -> bool:
        return bool(at and any(indirections(unit, at, name) == 0 for name in types))

    for match in _COPY.finditer(source.code):
        value = Span(*match.span(1))
        written = variable_before(source, match.start())
        target = written[0] if written and not written[1] else None
        line = source.code[source.line_at(match.start()).start : match.start()]
        if has_type(target, _TYPE) or _STORE_THROUGH_CAST.fullmatch(line):
            cast = "(hipDeviceptr_t)" if has_type(value, *_INTEGERS) else ""
        else:
            cast = "(size_t)" if has_type(value, _TYPE) and has_type(target, *_INTEGERS) else ""
        if cast:
            reason = "hipDeviceptr_t is a void*, not an integer."
            yield Change(value, reason, [insertion(value.start, cast)])


def _operand(unit: Unit, at: Span) -> Span | None:
    """The expression around a variable, such as `pool.blocks[i]`, if it is a `CUdeviceptr`."""
    source, end, subscripts = unit.source, at.end, 0
    while source.precedes(end, "[") and (close := source.brackets.closing(source.skip_space(end))):
        end, subscripts = close + 1, subscripts + 1
    start = at.start
    while source.follows(start, ".", "->"):
        access = source.skip_space_back(start) - (2 if source.follows(start, "->") else 1)
        if not (owner := variable_before(source, access)):
            return None
        start = owner[0].start
    is_counted = _OPERATOR.match(source.code, end) or _is_added(source, start)
    if not is_counted or at in declared_as(source, _TYPE):
        return None
    if source.follows(start, "*") and indirections(unit, at, _TYPE) == subscripts + 1:
        return Span(source.skip_space_back(start) - 1, end)
    # After a cast or an address-of, the operand is no longer the variable's own value.
    if source.follows(start, "&") or _is_cast(source, start):
        return None
    return Span(start, end) if indirections(unit, at, _TYPE) == subscripts else None


def _is_added(source: Source, start: int) -> bool:
    end = source.skip_space_back(start)
    return bool(_ADDS.search(source.code, max(0, end - 80), end))


def _is_cast(source: Source, start: int) -> bool:
    end = source.skip_space_back(start)
    opening = source.brackets.opening(end - 1) if source.code[end - 1 : end] == ")" else None
    return opening is not None and source.word_before(opening) not in ("if", "for", "while")


def _adapt(source: Source, operand: Span) -> Iterator[Outcome]:
    match = _OPERATOR.match(source.code, operand.end)
    operator = match[1] if match else "+"
    if operator in ("+", "-") and (masking := _bit_operator_after_sum(source, operand)):
        operator = masking
    if operator in ("+", "-"):
        yield _cast(operand, "static_cast<char*>(")
    elif operator == "%":
        yield _cast(operand, "reinterpret_cast<size_t>(")
    elif match and operator in ("+=", "-=") and (value := _rest(source, match.end())):
        text = ("= static_cast<char*>(", source.text_of(operand), f") {operator[0]}")
        edits = [Edit(Span(*match.span(1)), "".join(text))]
        if not re.fullmatch(r"[\w\s.*]+", source.code_of(value)):
            edits += [insertion(value.start, "("), insertion(value.end, ")")]
        yield Change(operand, _REASON, edits)
    else:
        message = (
            f"`{source.code_of(operand)}` is a void* in HIP, and has no `{operator}`;"
            " cast it to uintptr_t, and the result back to hipDeviceptr_t"
        )
        yield POINTER_ARITHMETIC.at(operand, message)


def _bit_operator_after_sum(source: Source, operand: Span) -> str | None:
    """The `&` of `(base + 255) & ~255`; but `(end - base) / 4` divides a number."""
    opening = source.skip_space_back(operand.start) - 1
    if source.code[opening] != "(" or source.word_before(opening) not in ("", "return"):
        return None
    close = source.brackets.closing(opening)
    if not close or source.follows(opening, ")", ">") or not source.precedes(operand.end, "+"):
        return None
    match = _OPERATOR.match(source.code, close + 1)
    return match[1] if match and match[1] in ("&", "|", "^", "%", "/", ">>") else None


def _cast(operand: Span, opening: str) -> Change:
    return Change(
        operand, _REASON, [insertion(operand.start, opening), insertion(operand.end, ")")]
    )


def _rest(source: Source, at: int) -> Span | None:
    """What is assigned, from `at` to the end of the expression."""
    start, code = source.skip_space(at), source.code
    while at < len(code) and code[at] not in ";,)":
        at = (source.brackets.closing(at) or at) + 1 if code[at] in "([{" else at + 1
    return source.brackets.trim(Span(start, at)) if start < at < len(code) else None
