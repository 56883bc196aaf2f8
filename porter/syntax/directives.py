"""Preprocessor lines: includes, macros and the branches of conditionals."""

import re
from typing import NamedTuple

from porter.model import Span

_DIRECTIVE = re.compile(r"#[ \t]*(\w*)[ \t]*([^\n]*)")
_MACRO = re.compile(r"([\w$]+)(?:\(([^()]*)\))?\s*")
_OPENERS = ("if", "ifdef", "ifndef")
_ALTERNATIVES = ("elif", "elifdef", "elifndef", "else")


class Directive(NamedTuple):
    """`span` runs from `#` to the line's end, without the newline. `rest` follows `name`."""

    name: str
    span: Span
    rest: Span


class Include(NamedTuple):
    """`written` is the header's name with its quotes or angle brackets."""

    header: str
    angled: bool
    written: Span
    span: Span


class Macro(NamedTuple):
    name: str
    parameters: tuple[str, ...] | None
    text: str
    body: Span
    name_at: int


class Branch(NamedTuple):
    """One arm of a conditional. `condition` is in `#if` form, and `1` for `#else`."""

    directive: Directive
    condition: str
    body: Span


Conditional = list[Branch]


def find_directives(code: str) -> list[Directive]:
    return [
        Directive(
            match[1],
            Span(*match.span()),
            Span(match.start(2), match.start(2) + len(match[2].rstrip())),
        )
        for match in _DIRECTIVE.finditer(code)
    ]


def find_includes(text: str, code: str, directives: list[Directive]) -> list[Include]:
    includes = []
    for name, span, (start, end) in directives:
        if name in ("include", "include_next") and end - start > 2:
            start = end - len(code[start:end].lstrip())
            close = code.find({"<": ">", '"': '"'}.get(code[start], "\n"), start + 1, end)
            if close > 0:
                header = header_name(text[start + 1 : close])
                includes.append(Include(header, code[start] == "<", Span(start, close + 1), span))
    return includes


def header_name(written: str) -> str:
    """What stands between an include's delimiters, with single forward slashes."""
    name = written.strip()
    return re.sub(r"[\\/]+", "/", name) if "\\" in name or "//" in name else name


def find_macros(code: str, directives: list[Directive]) -> dict[str, list[Macro]]:
    macros: dict[str, list[Macro]] = {}
    for name, _, (start, end) in directives:
        if name == "define" and (match := _MACRO.search(code, start, end)):
            names = None if match[2] is None else tuple(match[2].replace(",", " ").split())
            body = Span(match.end(), end)
            macro = Macro(match[1], names, code[body.start : end], body, match.start())
            macros.setdefault(macro.name, []).append(macro)
    return macros


def find_conditionals(code: str, directives: list[Directive]) -> list[Conditional]:
    """Every `#if` chain, outer before inner. One that is never closed runs to the end."""
    conditionals: list[Conditional] = []
    stack: list[Conditional] = []
    for directive in directives:
        name = directive.name
        if name in _OPENERS:
            stack.append([])
            conditionals.append(stack[-1])
        elif stack and (name == "endif" or name in _ALTERNATIVES):
            last = stack[-1][-1]
            stack[-1][-1] = last._replace(body=Span(last.body.start, directive.span.start))
        else:
            continue
        if name == "endif":
            stack.pop()
        else:
            body = Span(min(directive.span.end + 1, len(code)), len(code))
            stack[-1].append(Branch(directive, _condition(code, directive), body))
    return conditionals


def _condition(code: str, directive: Directive) -> str:
    text = code[directive.rest.start : directive.rest.end].strip()
    if directive.name.endswith("def"):
        negation = "!" if directive.name.endswith("ndef") else ""
        return f"{negation}defined({''.join(text.split()[:1])})"
    return "1" if directive.name == "else" else text
