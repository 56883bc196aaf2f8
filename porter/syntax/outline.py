"""The functions and classes of a file, found from its brackets so that no clean parse is needed."""

import re
from typing import NamedTuple

from porter.model import Span
from porter.syntax.brackets import Brackets

_TOKEN = re.compile(r"[({};]")
_LAST_NAME = re.compile(r"(?:operator\b\s*(?:\(\s*\)|[^()]*?)|~?[A-Za-z_$][\w$]*)(?=\s*$)")
_NOT_A_NAME = re.compile(
    r"__launch_bounds__|__attribute__|__declspec|__align__|__cluster_dims__|__maxnreg__|alignas"
    r"|decltype|noexcept|throw|requires|sizeof|static_assert|asm|__asm__|_Pragma|void|operator"
)
_SCOPE = re.compile(
    r"\b(namespace|struct|class|union)\b((?:[^=()<]|<[^{;]*>|\b\w*(?:align|ALIGN)\w*\s*\([^{;]*?\)"
    r"|__attribute__\s*\([^{;]*\))*)$|\bextern\s*\" *\"\s*$"
)
_AFTER_PARAMETERS = re.compile(r"(?<!:):(?!:)|->|=")
_STARTS_DECLARATION = re.compile(r"\b(?:public|private|protected|operator|template)\b")
_LONGEST_HEAD = 4000


class Function(NamedTuple):
    """`span` covers the definition, `parameters` the inside of its brackets, `body` its braces.

    A declaration has no `body`. `scope` names the namespaces and classes around it.
    """

    name: str
    span: Span
    name_span: Span
    parameters: Span
    body: Span | None
    scope: tuple[str, ...]


class Region(NamedTuple):
    """A namespace, class or `extern "C"` block. `kind` is its keyword, `body` its braces."""

    kind: str
    name: str
    body: Span


class Outline(NamedTuple):
    functions: list[Function]
    regions: list[Region]


def find_outline(brackets: Brackets) -> Outline:
    """`brackets` holds masked code whose directives are blank."""
    code = brackets.code
    outline = Outline([], [])
    enclosing: list[Region] = []
    groups: list[Span] = []
    start = at = 0
    while match := _TOKEN.search(code, at):
        token, here, at = match[0], match.start(), match.end()
        if token == "(":
            if close := brackets.closing(here):
                groups.append(Span(here, close + 1))
                at = close + 1
            continue
        start = max(start, here - _LONGEST_HEAD)
        if token == "}":
            del enclosing[-1:]
        elif token == "{" and (region := _region(brackets, start, here)):
            enclosing.append(region)
            outline.regions.append(region)
        else:
            function = _function(brackets, Span(start, here), groups[-50:], enclosing)
            if token == "{":
                at = (brackets.closing(here) or len(code) - 1) + 1
                if function and _initialises_member(code, function.parameters.end, here):
                    continue
            if function:
                body = Span(here, at) if token == "{" else None
                span = Span(function.span.start, at)
                outline.functions.append(function._replace(span=span, body=body))
        start, groups = at, []
    return outline


def _region(brackets: Brackets, start: int, brace: int) -> Region | None:
    head = _without_template_heads(brackets, start, brace)
    if not re.search(r"namespace|struct|class|union|extern", head) or re.search(r"\benum\b", head):
        return None
    match = _SCOPE.search(head[-300:])
    if not match:
        return None
    title = re.sub(r"\w+\s*\(.*\)|\bfinal\b", "", re.split(r"<|(?<!:):(?!:)", match[2] or "")[0])
    end = brackets.closing(brace) or len(brackets.code) - 1
    return Region(match[1] or "extern", "".join(title.split()[-1:]), Span(brace, end + 1))


def _without_template_heads(brackets: Brackets, start: int, end: int) -> str:
    keyword = brackets.code.rfind("template", start, end)
    while keyword >= 0:
        outer = brackets.code.rfind("template", start, keyword)
        angle = brackets.code.find("<", keyword, end)
        close = _template_head_end(brackets.code, angle, end) if angle >= 0 else None
        if close and (outer < 0 or brackets.code[start:keyword].rstrip()[-1:] not in ("<", ",")):
            return brackets.code[close:end]
        keyword = outer
    return brackets.code[start:end]


def _template_head_end(code: str, angle: int, end: int) -> int | None:
    depth = parentheses = 0
    for match in re.compile(r"[<>()]").finditer(code, angle, end):
        parentheses += {"(": 1, ")": -1}.get(match[0], 0)
        depth += 0 if parentheses else {"<": 1, ">": -1}.get(match[0], 0)
        if not depth:
            return match.end()
    return None


def _function(
    brackets: Brackets, head: Span, groups: list[Span], enclosing: list[Region]
) -> Function | None:
    """The last bracket group that follows a name, before any initialisers, is the parameters."""
    code = brackets.code
    found: tuple[Span, Span] | None = None
    for group in groups:
        between = code[found[1].end : group.start] if found else ""
        if _AFTER_PARAMETERS.search(between) and not _STARTS_DECLARATION.search(between):
            break
        if name := _name_before(brackets, head.start, group.start):
            found = name, group
    if not found:
        return None
    name, group = found
    if "=" in _without_template_heads(brackets, head.start, name.start):
        return None
    scope = tuple(region.name for region in enclosing if region.name)
    text = " ".join(code[name.start : name.end].split())
    parameters = Span(group.start + 1, group.end - 1)
    start = brackets.trim(head).start
    if label := re.compile(r"(?:public|private|protected)\s*:\s*").match(code, start):
        start = label.end()
    return Function(text, Span(start, head.end), name, parameters, None, scope)


def _name_before(brackets: Brackets, start: int, end: int) -> Span | None:
    code = brackets.code
    end = brackets.trim(Span(start, end)).end
    start = max(start, end - 200)
    operator = code.rfind("operator", start, end)
    match = _LAST_NAME.match(code, operator, end) if operator >= 0 else None
    if match and not code[operator - 1 : operator].isidentifier() and match.end() == end:
        return None if match[0] == "operator" else Span(operator, end)
    if code[end - 1 : end] == ">" and (angle := brackets.opening_angle(end - 1)):
        end = brackets.trim(Span(min(start, angle), angle)).end
    first = end
    while first > 0 and (code[first - 1].isalnum() or code[first - 1] in "_$~"):
        first -= 1
    name = code[first:end]
    return Span(first, end) if name and not _NOT_A_NAME.fullmatch(name) else None


def _initialises_member(code: str, parameters_end: int, brace: int) -> bool:
    between = code[parameters_end:brace].rstrip()
    return between[-1] not in ")}" and bool(re.search(r"(?<!:):(?!:)", between))
