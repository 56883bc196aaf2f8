"""Turning matched declarations and the curated tables into rows."""

import re
from collections.abc import Iterator

from porter.tables import Row
from porter.tables.calls import call_forms
from porter.targets import OLDEST_ROCM
from tools.mapping_generator.curated import ADDITIONS, EXCEPTIONS, IGNORED, INHERITED
from tools.mapping_generator.declarations import Declarations
from tools.mapping_generator.headers import NEWEST_ROCM, Rocm, library_of
from tools.mapping_generator.matching import Matcher
from tools.mapping_generator.signatures import failing_calls

Rows = dict[str, Row]


def derive_rows(cuda: Declarations, rocm: Rocm) -> Rows:
    rows = {row.cuda: _with_exception(row) for row in (*_inherited(rocm), *_matched(cuda, rocm))}
    rows |= {row.cuda: row for row in ADDITIONS}
    return rows | _with_other_parameters(cuda, rows, rocm)


def _matched(cuda: Declarations, rocm: Rocm) -> Iterator[Row]:
    ignored = re.compile("|".join(row.pattern for row in IGNORED))
    oldest, newest = Matcher(cuda, rocm.oldest), Matcher(cuda, rocm.newest)
    for name in cuda:
        library = library_of(name)
        if library is None or ignored.fullmatch(name):
            continue
        if hip := oldest.match(name):
            yield Row(name, hip, library, "same")
        elif hip := newest.match(name):
            yield Row(name, hip, library, "same", since=NEWEST_ROCM)
        else:
            yield Row(name, "", library, "none")


def _inherited(rocm: Rocm) -> Iterator[Row]:
    for row in INHERITED:
        for found in filter(None, map(re.compile(row.pattern).fullmatch, rocm.oldest)):
            name = found.expand(row.cuda)
            yield Row(name, found[0], library_of(name) or "", "same")


def _with_exception(row: Row) -> Row:
    for exception in EXCEPTIONS:
        if not (found := re.fullmatch(exception.pattern, row.cuda)):
            continue
        hip, advice = found.expand(exception.hip) or row.hip, exception.advice
        status = exception.status or "same"
        if status == "none" or (status == "lacking" and not hip):
            return Row(row.cuda, "", row.library, "none", advice)
        if status == "lacking" or not hip:
            continue
        since = exception.since if exception.hip else exception.since or row.since
        needs = tuple(found.expand(exception.needs).split())
        hip = "" if hip == "omit" else hip
        return Row(row.cuda, hip, row.library, status, advice, needs, since)
    return row


def _with_other_parameters(cuda: Declarations, rows: Rows, rocm: Rocm) -> Rows:
    """Functions that cannot take CUDA's arguments, and that `calls.tsv` does not adapt."""
    changed = {}
    for row, signature in failing_calls(cuda, rows, rocm):
        forms = call_forms().get(row.cuda, [])
        is_adapted = any(len(signature.types) in form.counts for form in forms)
        if row.status == "same" and not is_adapted:
            theirs = rocm.oldest.resolved(row.hip).signatures[0]
            nearest = f"{row.hip}({theirs})"
            advice = f"The nearest in ROCm {OLDEST_ROCM} takes other arguments: {nearest}."
            changed[row.cuda] = row._replace(hip="", status="none", advice=advice)
    return changed
