"""One `#if` for both vendors: NVIDIA's condition, and a suffix that gives AMD its own answer."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from porter.analysis.guards.profiles import DEVICE_PASS, guards
from porter.engine.keep.aliases import marks_library
from porter.model import Edit, Platform, Span, insertion
from porter.syntax import additions
from porter.syntax.additions import AMD
from porter.syntax.brackets import Brackets
from porter.syntax.conditions import DEFINED, Assumptions
from porter.syntax.directives import Directive
from porter.syntax.expressions import MaybeInt
from porter.syntax.lexed import Lexed
from porter.syntax.masking import words
from porter.syntax.source import Source
from porter.tables import load_tables

_HIP_COMPILER = "__HIPCC__"
# What each compiler of the AMD build defines: both passes of hipcc, and a host compiler.
_ON_AMD = (
    {AMD: True, _HIP_COMPILER: True, DEVICE_PASS: True},
    {AMD: True, _HIP_COMPILER: True, DEVICE_PASS: False},
    {AMD: True, _HIP_COMPILER: False, DEVICE_PASS: False},
)
_REPEATED_TEST = re.compile(r"(?<!!)(defined\(\w+\)) && \1")
_MOST_OPEN_MACROS = 6


class _Given(Assumptions):
    def __init__(self, defined: dict[str, bool]) -> None:
        super().__init__()
        self.defined = defined

    def is_defined(self, name: str) -> bool | None:
        return self.defined.get(name)

    def number(self, name: str) -> MaybeInt:
        return 1 if name in _ON_AMD[0] and self.defined.get(name) else super().number(name)


def condition_edits(
    source: Source, directive: Directive, ported: str
) -> Iterator[tuple[Edit, Platform]]:
    """`ported` is the directive as a plain port writes it."""
    old = _condition_of(source.text_of(directive.span))
    terms = _terms(old, _condition_of(ported))
    if not terms or source.is_edited_addition(directive):
        return
    rest = source.brackets.trim(directive.rest)
    if directive.name.endswith("def"):
        start = source.code.index(directive.name, directive.span.start)
        keyword = "elif" if directive.name.startswith("el") else "if"
        yield Edit(Span(start, rest.end), f"{keyword} {old}"), "both"
    elif _needs_brackets(old, terms[:2]):
        yield insertion(rest.start, "("), "both"
        yield insertion(rest.end, ")"), "both"
    yield insertion(rest.end, additions.suffix(terms)), "amd"


def _condition_of(directive: str) -> str:
    written = Lexed("", "#if" + directive.partition("if")[2]).conditionals[0][0].condition
    return " ".join(written.split())


def _needs_brackets(condition: str, sign: str) -> bool:
    outside, count = condition, 1
    while count:
        outside, count = re.subn(r"\([^()]*\)", "", outside)
    return "?" in outside or (sign == "&&" and "||" in outside)


def _bare(condition: str) -> str:
    while condition[:1] == "(" and Brackets(condition).closing(0) == len(condition) - 1:
        condition = condition[1:-1].strip()
    return condition


@lru_cache(maxsize=1024)
def _terms(old: str, new: str) -> str:
    """The shortest suffix that is sure to give `new` on AMD and `old` on NVIDIA; maybe none."""
    new = _REPEATED_TEST.sub(r"\1", _bare(new))
    tested = (match[1] or match[2] for match in DEFINED.finditer(new))
    # The port brought these in, so they are HIP's, and NVIDIA's build defines none.
    twins = [name for name in tested if name not in words(old)]
    for terms in _candidates([*twins, DEVICE_PASS, AMD]):
        if _agree(f"({old}) {terms}", new):
            return terms
    is_false_on_nvidia = _Given(dict.fromkeys(twins, False)).value(new) == 0
    on_amd = f"|| ({new})" if is_false_on_nvidia else f"|| (defined({AMD}) && ({new}))"
    return on_amd if _agree(old, "0") else f"&& !defined({AMD}) {on_amd}"


def _candidates(macros: list[str]) -> Iterator[str]:
    yield ""
    for macro in macros:
        yield f"|| defined({macro})"
        yield f"&& !defined({macro})"


def _agree(first: str, second: str) -> bool:
    """Whether the two have one value in every compiler of the AMD build."""
    atoms: dict[str, int] = {}
    first, second = _simplified(first, atoms), _simplified(second, atoms)
    names = {word for word in words(f"{first} {second}") if not word[0].isdigit()} - {"defined"}
    absent = {name: False for name in names if _is_absent_on_amd(name)}
    open_names = sorted(names - absent.keys() - _ON_AMD[0].keys())[:_MOST_OPEN_MACROS]
    for compiler, states in product(_ON_AMD, product((False, True), repeat=len(open_names))):
        given = _Given(dict(zip(open_names, states, strict=True)) | absent | compiler)
        values = given.value(first), given.value(second)
        if None in values or bool(values[0]) != bool(values[1]):
            return False
    return True


def _simplified(condition: str, atoms: dict[str, int]) -> str:
    """Each operand that says nothing of the platform becomes a test of one made-up macro."""
    condition = _bare(condition.strip())
    for sign in () if "?" in condition else ("||", "&&"):
        if len(operands := _split(condition, sign)) > 1:
            return f"({sign.join(_simplified(each, atoms) for each in operands)})"
    if any(word in _ON_AMD[0] or _is_absent_on_amd(word) for word in words(condition)):
        return f"({condition})"
    return (
        condition
        if condition.isdigit()
        else f"defined(operand_{atoms.setdefault(condition, len(atoms))})"
    )


def _split(condition: str, sign: str) -> list[str]:
    operands: list[str] = []
    for part in condition.split(sign):
        if operands and operands[-1].count("(") > operands[-1].count(")"):
            operands[-1] += sign + part
        else:
            operands.append(part)
    return operands


def _is_absent_on_amd(name: str) -> bool:
    if guard := guards().get(name):
        # The toolkit's version may be an alias that another file asked for.
        return guard.twin != "HIP_VERSION"
    return name.startswith("__CUDACC") or marks_library(load_tables(), name)
