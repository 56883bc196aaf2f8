"""Braced initialisers that narrow a value: a warning for nvcc, an error for clang."""

import re
from collections.abc import Iterator
from itertools import cycle

from porter.model import Outcome, Span, requirement
from porter.rules import rule
from porter.semantic.arithmetic import find_class, kind_of, member_kinds, operand_kinds
from porter.unit import Unit

# A list whose first words hold a name, and no statement.
_BRACES = re.compile(
    r"\{(?<![)\n]\{)(?<!\) \{)(?=[^;{}A-Za-z_]{0,200}+(?<![\d.])[A-Za-z_][^;{}]*+\})"
)
_TARGET = re.compile(
    r"(?:(?:vector|array)\s*<\s*(?P<element>[\w :]+?)\s*[,>][^;{}]*?"
    r"|(?P<type>(?:unsigned\s+|long\s+)*+\w++)(?:\s+const)?(?:\s++\w++\s*+(?:\[[^\];]*+\]\s*+)*+)?)"
    r"\s*=?[\s{]*$"
)
_WIDENS_TO = {
    "int": {"char", "uchar", "short", "ushort", "bool"},
    "unsigned": {"uchar", "ushort", "bool"},
    "long": {"int", "unsigned", "char", "uchar", "short", "ushort", "bool"},
    "size_t": {"unsigned", "uchar", "ushort", "bool"},
    "double": {"float"},
}


@rule(languages=("cuda", "cpp"))
def narrowing(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if unit.language == "cpp" and not unit.files.compiled_by_nvcc:
        return
    for match in _BRACES.finditer(source.code):
        brace = match.start()
        if unit.is_free(brace) and _may_narrow(unit, brace):
            yield requirement(Span(brace, brace + 1), "language:narrowing")
            return


def _may_narrow(unit: Unit, brace: int) -> bool:
    source = unit.source
    targets = _target_kinds(unit, brace)
    if not any(targets):
        return False
    items = source.brackets.split(Span(brace + 1, source.code.index("}", brace)))
    for item, target in zip(items[:64], cycle(targets)):
        text = source.code_of(item)
        cast = re.match(r"(?:static_cast\s*<|\()([\w :]+)[>)]|(\w+)\s*\(", text)
        if not target or not re.search(r"(?<![\w.])[A-Za-z_]", text):
            continue
        if cast and kind_of(cast[1] or cast[2]) == target:
            continue
        kinds = operand_kinds(
            unit.files, Span(item.start + (text.find("=") + 1) * (text[0] == "."), item.end)
        )
        if not kinds <= {target, *_WIDENS_TO.get(target, ())} and unit.files.evaluate(text) is None:
            return True
    return False


def _target_kinds(unit: Unit, brace: int) -> list[str | None]:
    source = unit.source
    head = re.split(r"[;}]", source.code[max(0, brace - 120) : brace])[-1]
    match = _TARGET.search(head)
    if not match or re.search(r"\b(?:enum|struct|class|namespace)\b[\w\s:]*$", head):
        return []
    written = match["element"] or match["type"]
    if written == "return":
        function = source.function_at(brace)
        written = source.word_before(function.name_span.start) if function else ""
    if written == "dim3":
        return ["unsigned"]
    if kind := kind_of(written) or kind_of(unit.files.expand(written)):
        return [kind]
    found = find_class(unit.files, written) if written else None
    return member_kinds(*found) if found else []
