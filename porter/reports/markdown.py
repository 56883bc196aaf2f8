"""A Markdown report, short enough for a pull request's description or comment."""

import re

from porter.codes import all_codes
from porter.output.terminal import plural, printable
from porter.reports import wording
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
            most=most,
        )
        if len(text) <= _MOST_CHARACTERS:
            break
    return text


def code_span(text: str) -> str:
    """Users' text as a code span, in which nothing is markup, safe in a table's cell."""
    text = printable(text).replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall(r"`+", text)), default=0) + 1)
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text}{padding}{fence}" if text else ""


def prose(message: str) -> str:
    """A message with its `code` kept as code, and all else escaped."""
    parts = re.split(r"`([^`]+)`", message)
    parts[1::2] = map(code_span, parts[1::2])
    parts[::2] = (re.sub(r"[\\`*_\[\]<>|&~$#@!]", r"\\\g<0>", printable(p)) for p in parts[::2])
    return "".join(parts)
