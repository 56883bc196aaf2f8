"""Turning matched declarations and the curated tables into rows."""

import re
from collections.abc import Iterator

from porter.resources import table_rows
from porter.tables import Row
from porter.tables.calls import call_forms
from tools.mapping_generator.declarations import Declarations
from tools.mapping_generator.headers import Rocm, library_of
from tools.mapping_generator.matching import Matcher
from tools.mapping_generator.signatures import failing_calls

Rows = dict[str, Row]

NEEDS_ROCM_7 = "This needs ROCm 7: it is absent from ROCm 6.4."


def derive_rows(cuda: Declarations, rocm: Rocm) -> Rows:
    rows = {row.cuda: _with_exception(row) for row in (*_inherited(rocm), *_matched(cuda, rocm))}
    for added in table_rows("curated/additions"):
        cells = (added[column] for column in ("cuda", "hip", "library", "status", "advice"))
        rows[added["cuda"]] = Row._make((*cells, tuple(added["needs"].split())))
    return rows | _with_other_parameters(cuda, rows, rocm)


def _matched(cuda: Declarations, rocm: Rocm) -> Iterator[Row]:
    ignored = re.compile("|".join(row["pattern"] for row in table_rows("curated/ignored")))
    oldest, newest = Matcher(cuda, rocm.oldest), Matcher(cuda, rocm.newest)
    for name in cuda:
        library = library_of(name)
        if library is None or ignored.fullmatch(name):
            continue
        if hip := oldest.match(name):
            yield Row(name, hip, library, "same")
        elif hip := newest.match(name):
            yield Row(name, hip, library, "newer", NEEDS_ROCM_7)
        else:
            yield Row(name, "", library, "none")


def _inherited(rocm: Rocm) -> Iterator[Row]:
    for row in table_rows("curated/inherited"):
        for found in filter(None, map(re.compile(row["pattern"]).fullmatch, rocm.oldest)):
            name = found.expand(row["cuda"])
            yield Row(name, found[0], library_of(name) or "", "same")


def _with_exception(row: Row) -> Row:
    for exception in table_rows("curated/exceptions"):
        if not (found := re.fullmatch(exception["pattern"], row.cuda)):
            continue
        hip, advice = found.expand(exception["hip"]) or row.hip, exception["advice"]
        status = exception["status"] or "same"
        if status == "none" or (status == "lacking" and not hip):
            return Row(row.cuda, "", row.library, "none", advice)
        if status == "lacking" or not hip:
            continue
        if row.status == "newer" and not exception["hip"]:
            status, advice = "newer", f"{NEEDS_ROCM_7} {advice}".strip()
        needs = tuple(found.expand(exception["needs"]).split())
        return Row(row.cuda, "" if hip == "omit" else hip, row.library, status, advice, needs)
    return row


def _with_other_parameters(cuda: Declarations, rows: Rows, rocm: Rocm) -> Rows:
    """Functions that cannot take CUDA's arguments, and that `calls.tsv` does not adapt."""
    changed = {}
    for row, signature in failing_calls(cuda, rows, rocm):
        forms = call_forms().get(row.cuda, [])
        if row.status == "same" and not any(len(signature.types) in form.counts for form in forms):
            theirs = rocm.oldest.resolved(row.hip).signatures[0]
            advice = f"The nearest in ROCm 6.4 takes other arguments: {row.hip}({theirs})."
            changed[row.cuda] = row._replace(hip="", status="none", advice=advice)
    return changed
