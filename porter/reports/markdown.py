"""A Markdown report, short enough for a pull request's description or comment."""

from porter.english import plural
from porter.languages import C_FAMILY
from porter.project.mode import keeps_cuda
from porter.reports import wording
from porter.reports.markup import code_span, in_cell, prose
from porter.reports.summary import LANGUAGE_TITLES, Summary
from porter.resources import templates
from porter.support.readme import builds_for

# GitHub refuses a comment of more than 65,536 characters.
_MOST_CHARACTERS = 60_000
_ROW_LIMITS = (50, 20, 8, 3, 0)


def render(summary: Summary) -> str:
    is_request = summary.keep_cuda and summary.is_port
    name = "pull_request" if is_request else "report"
    template = templates().get_template(f"reports/{name}.md.j2")
    facts = _request_facts(summary) if is_request else {}
    for most in _ROW_LIMITS:
        text = template.render(
            summary=summary,
            codes=summary.codes,
            titles=LANGUAGE_TITLES,
            wording=wording,
            plural=plural,
            code=code_span,
            prose=prose,
            cell=in_cell,
            most=most,
            **facts,
        )
        if len(text) <= _MOST_CHARACTERS:
            break
    return text


def _request_facts(summary: Summary) -> dict[str, object]:
    sources = [
        file
        for file in summary.files
        if file.language == "cuda" or (file.changed and file.language in C_FAMILY)
    ]
    return {
        "is_update": keeps_cuda(summary.port.tree.root),
        "sources": sources,
        "edited": [file for file in summary.files if file.changed],
        "builds": builds_for(need for file in summary.port.files for need in file.pieces),
        "c_family": C_FAMILY,
    }
