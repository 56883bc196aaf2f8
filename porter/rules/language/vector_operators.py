"""A project's operators on vector types, where HIP has operators with the same parameters."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from porter.analysis.vectors import RANKS, aliased
from porter.caches import per_source
from porter.languages import is_header, language_of_path
from porter.model import Change, FindingKind, Outcome, Span, insertion
from porter.rules import rule
from porter.syntax.masking import words
from porter.syntax.source import Source
from porter.unit import Unit

VECTOR_OPERATOR = FindingKind(
    "vector-operator",
    "warning",
    "HIP has an element-wise operator that can be chosen over the project's own.",
    "HIP's vector and complex types take a scalar of any type on either side. When a call's scalar"
    " is not exactly the type that the project's operator names, HIP's matches better, and it"
    " works element by element: `z + 1` would also add 1 to the imaginary part.",
    "At each use, give the scalar the operator's own type, or add overloads for the other types.",
    "float2 operator+(float2 z, float real) { return make_float2(z.x + real, z.y); }",
)

_SIGN = re.compile(r"\s*((?:[-+*/%^|&]|<<|>>)=?|~|\+\+|--|[=!]=)\s*(?=\()")
_QUALIFIERS = frozenset({"const", "struct", "__restrict__"})
_SCALARS = frozenset("float double int unsigned uint short char long".split())
_MEMBER_SIGNS = frozenset({"*", "/"})
_GUARD = "#ifndef __HIP_PLATFORM_AMD__  // HIP has this operator\n"


class _Operator(NamedTuple):
    keyword: Span
    sign: str
    types: list[str]
    names: list[str]
    parameters: Span


@rule("operator", languages=("cuda", "cpp"))
def vector_operators(unit: Unit) -> Iterator[Outcome]:
    if not any(not source.names.isdisjoint(RANKS) for source in unit.files.visible):
        return
    if unit.language == "cpp" and not unit.files.compiled_by_nvcc:
        return
    for operator in _operators(unit.source):
        ranks = [_rank(unit, name, operator.keyword) for name in operator.types]
        if (
            not any(ranks)
            or not unit.is_free(operator.keyword.start)
            or _is_member(unit.source, operator)
        ):
            continue
        is_elementwise = _is_elementwise(unit.source, operator, ranks)
        if _clashes(operator, ranks):
            yield from _resolve(unit, operator, is_elementwise)
        elif not is_elementwise and _has_body(unit.source, operator) and _takes_scalar(operator):
            yield VECTOR_OPERATOR.at(
                operator.keyword,
                f"with a scalar of another type, HIP's element-wise `{operator.sign}` is chosen"
                " over this one; check that each use passes exactly the type that it names",
            )


@per_source
def _operators(source: Source) -> list[_Operator]:
    found = []
    for at in source.occurrences("operator"):
        sign = _SIGN.match(source.code, at.end)
        inside = source.parenthesised(sign.end()) if sign else None
        if not sign or not inside:
            continue
        texts = [source.code_of(item) for item in source.brackets.split(inside, declarations=True)]
        parts = [[word for word in words(text) if word not in _QUALIFIERS] for text in texts]
        if parts and all(parts) and not re.search(r"[*<]|volatile", source.code_of(inside)):
            found.append(
                _Operator(at, sign[1], [p[0] for p in parts], [p[-1] for p in parts], inside)
            )
    return found


def _rank(unit: Unit, name: str, at: Span, depth: int = 0) -> int:
    """The number of elements of a toolkit vector type, through aliases and macros; else 0."""
    if name in RANKS:
        return 0 if unit.ownership.is_own(name, at) else RANKS[name]
    if name in _SCALARS or depth > 4:
        return 0
    macro = unit.source.macro_at(at.start)
    if macro and name in (macro.parameters or ()):
        given = (
            word
            for source in unit.files.mentioning(macro.name)
            for use in source.occurrences(macro.name)
            if (inside := source.parenthesised(use.end))
            for word in words(source.code_of(inside))
        )
        return max((RANKS.get(word, 0) for word in given), default=0)
    meanings = unit.files.gather(name, lambda source: aliased(source, name))
    return max(
        (_rank(unit, meaning, at, depth + 1) for meaning in meanings if meaning != name), default=0
    )


def _is_member(source: Source, operator: _Operator) -> bool:
    if source.follows(operator.keyword.start, "::"):
        return True
    regions = source.regions_at(operator.keyword.start)
    return any(region.kind in ("struct", "class", "union") for region in regions)


def _clashes(operator: _Operator, ranks: list[int]) -> bool:
    """HIP's plain operators tie with the project's; its templates give way."""
    if operator.sign in ("++", "--"):
        return True
    if len(ranks) != 2 or operator.types[0] != operator.types[1]:
        return False
    return operator.sign in _MEMBER_SIGNS or (
        operator.sign[-1] == "=" and operator.sign not in ("==", "!=")
    )


def _takes_scalar(operator: _Operator) -> bool:
    return len(operator.types) == 2 and not _SCALARS.isdisjoint(operator.types)


def _has_body(source: Source, operator: _Operator) -> bool:
    return not source.precedes(operator.parameters.end + 1, ";")


def _is_elementwise(source: Source, operator: _Operator, ranks: list[int]) -> bool:
    function = source.function_at(operator.keyword.start)
    if (
        not function
        or not function.body
        or len(ranks) != 2
        or source.directive_at(operator.keyword.start)
    ):
        return False
    body = "".join(source.code_of(function.body).split())
    sign = operator.sign
    terms = [
        sign.join(
            f"{name}.{axis}" if rank else name
            for name, rank in zip(operator.names, ranks, strict=True)
        )
        for axis in "xyzw"[: max(ranks)]
    ]
    if sign[-1] == "=":
        statements = "".join(f"{term};" for term in terms)
        return body in (f"{{{statements}}}", f"{{{statements}return{operator.names[0]};}}")
    swapped = [sign.join(reversed(term.split(sign))) for term in terms] if sign in "+*" else terms
    listed = "|".join(re.escape(",".join(order)) for order in (terms, swapped))
    return bool(
        re.fullmatch(rf"\{{return(?:make_\w+\((?:{listed})\)|\w*\{{(?:{listed})\}});\}}", body)
    )


def _resolve(unit: Unit, operator: _Operator, is_elementwise: bool) -> Iterator[Outcome]:
    source = unit.source
    end = operator.parameters.end + 1
    if source.precedes(end, "PORTER_PREFERRED"):
        return
    function = source.function_at(operator.keyword.start)
    # g++ has no way to prefer an operator, so one that it may compile is set aside if it can be.
    if is_elementwise and function and _reaches_host_compiler(unit):
        first, last = source.line_at(function.span.start), source.line_at(function.span.end - 1)
        alone = source.code[first.start : last.end].strip() == source.code_of(function.span)
        if alone and source.text[last.end - 1] == "\n" and source.code[last.end - 1] == "\n":
            edits = [insertion(first.start, _GUARD), insertion(last.end, "#endif\n")]
            yield Change(operator.keyword, "HIP has the same element-wise operator.", edits)
            return
    yield Change(
        operator.keyword,
        "HIP has an operator with the same parameters; the project's must win.",
        [insertion(end, " PORTER_PREFERRED")],
        ["vectors:PORTER_PREFERRED"],
    )


def _reaches_host_compiler(unit: Unit) -> bool:
    paths = (unit.path, *unit.files.includers)
    return any(language_of_path(path) == "cpp" and not is_header(path) for path in paths)
