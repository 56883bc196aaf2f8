"""A Markdown report, short enough for a pull request's description or comment."""

from porter.codes import all_codes
from porter.english import plural
from porter.reports import wording
from porter.reports.markup import code_span, in_cell, prose
from porter.reports.summary import LANGUAGE_TITLES, Summary
from porter.resources import templates

# GitHub refuses a comment of more than 65,536 characters.
_MOST_CHARACTERS = 60_000
_ROW_LIMITS = (50, 20, 8, 3, 0)


def render(summary: Summary) -> str:
    template = templates().get_template("reports/report.md.j2")
    for most in _ROW_LIMITS:
        text = template.render(
            summary=summary,
            codes=all_codes(),
            titles=LANGUAGE_TITLES,
            wording=wording,
            plural=plural,
            code=code_span,
            prose=prose,
            cell=in_cell,
            most=most,
        )
        if len(text) <= _MOST_CHARACTERS:
            break
    return text
