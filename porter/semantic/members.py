"""What the body of a class declares."""

import re
from collections.abc import Iterator

from porter.caches import per_source
from porter.semantic.bindings import Binding, binding_at, home_at
from porter.semantic.declarations import Declaration, Record, after_labels, parse_statement
from porter.syntax.brackets import Brackets
from porter.syntax.source import Source

_MEMBER_END = re.compile(r"[;({]")
_TAKES_NO_ROOM = re.compile(r"(?:static|static_assert|typedef|using|friend|template)\b|;")
# Capitals before the bracket are a macro, which may declare members.
_NO_FUNCTION = re.compile(r"[=\[]|(?:alignas|__align__|__attribute__|decltype|\b[A-Z_\d]{3,})\s*$")


@per_source
def members_named(source: Source, record: Record, name: str) -> list[Binding]:
    """Its own members of any kind, and none of its bases'."""
    found = (binding_at(source, at) for at in source.occurrences_in(name, record.body))
    if source.function_at(record.body.start):
        return [b for b in found if b and b.reach and b.reach.end == record.body.end - 1]
    home = home_at(source, record.body.start)
    return [b for b in found if b and not b.reach and b.home == home]


@per_source
def data_members(source: Source, record: Record) -> list[Declaration | None]:
    """In order, with `None` for a statement that is not understood."""
    return list(_data_members(source.statement_brackets, record))


def _data_members(brackets: Brackets, record: Record) -> Iterator[Declaration | None]:
    code, at, limit = brackets.code, record.body.start + 1, record.body.end - 1
    while (at := after_labels(code, at)) < limit:
        start, (at, is_function) = at, _member_end(brackets, at, limit)
        if _TAKES_NO_ROOM.match(code, start) or is_function:
            continue
        found = list(parse_statement(brackets, start, at))
        if not found:
            yield None
        elif not found[0].is_type:
            yield from (member for member in found if "static" not in member.specifiers)
        else:
            yield from (member for member in found[1:] if member.name)


def _member_end(brackets: Brackets, start: int, limit: int) -> tuple[int, bool]:
    """Where the member at `start` ends, and whether it is a function."""
    code, at, is_function = brackets.code, start, False
    while match := _MEMBER_END.search(code, at, limit):
        if match[0] == ";":
            return match.end(), is_function
        at = (brackets.closing(match.start()) or limit) + 1
        head = code[start : match.start()]
        if match[0] == "(":
            is_pointer = code[match.end() : at].lstrip().startswith("*")
            is_function |= "operator" in head or not (is_pointer or _NO_FUNCTION.search(head))
        elif is_function and not code[at : at + 400].lstrip().startswith((",", "{")):
            return at, True
    return limit, is_function
