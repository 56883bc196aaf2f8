"""Toolkit includes, replaced as the header table says. The project's own headers stay."""

import re
from collections.abc import Iterator

from porter.model import Change, Claim, Edit, Outcome, Span, replace
from porter.rules import Stage, rule
from porter.rules.names import remark_on
from porter.syntax.directives import Include
from porter.tables import Mapping
from porter.unit import Unit


@rule(stage=Stage.TABLES)
def headers(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    written: list[tuple[str, Include]] = []
    for include in source.includes:
        row = unit.tables.header(include.header)
        if not row or not unit.is_free(include.written.start):
            continue
        if unit.project.resolve(unit.path, include):
            continue
        if remark := remark_on(row, include.written):
            yield remark
        if row.status == "none":
            continue
        repeats = any(
            hip == row.hip and _covers(unit, earlier, include) for hip, earlier in written
        )
        built_in = unit.runtime_compiled and re.fullmatch(r"hip/hip_(runtime|fp16)\w*\.h", row.hip)
        if not row.hip or built_in or (repeats and row.hip != include.header):
            yield _removal(unit, include, row)
        else:
            written = [*written[-50:], (row.hip, include)]
            edits = [Edit(include.written, f"<{row.hip}>")] if row.hip != include.header else []
            yield Change(include.written, f"{row.cuda} is {row.hip} in HIP.", edits, row.needs)


def _covers(unit: Unit, earlier: Include, later: Include) -> bool:
    around = unit.source.branches_at(earlier.span.start)
    return all(branch.body.holds(later.span) for _, branch in around)


def _removal(unit: Unit, include: Include, row: Mapping) -> Change:
    source = unit.source
    span = Span(include.span.start, include.written.end)
    line = source.line_at(span.start)
    if source.text_of(line).strip() == source.text_of(span):
        span = line
    reason = f"HIP needs no separate {row.cuda}."
    return Change(include.written, reason, [Edit(span, "")], row.needs)


@rule("__has_include", stage=Stage.EARLY)
def header_tests(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for at in source.occurrences("__has_include"):
        inside = source.parenthesised(at.end)
        if not inside:
            continue
        written = source.brackets.trim(inside)
        name = source.text_of(written)
        row = unit.tables.header(name[1:-1])
        yield Claim(written)
        if not row or unit.project.resolve(unit.path, Include(name[1:-1], name[0] == "<", at, at)):
            continue
        if row.status == "same" and row.hip != row.cuda:
            hip = row.hip or "hip/hip_runtime.h"
            yield replace(written, f"<{hip}>", f"{row.cuda} is {hip} in HIP.")
