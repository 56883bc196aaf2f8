"""Users' text in Markdown, where it must stay text."""

import re

from porter.output.terminal import printable


def code_span(text: str) -> str:
    """A code span, in which nothing is markup."""
    text = printable(text)
    fence = "`" * (max(map(len, re.findall(r"`+", text)), default=0) + 1)
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text}{padding}{fence}" if text else ""


def prose(message: str) -> str:
    """A message with its `code` kept as code, and all else escaped."""
    parts = re.split(r"`([^`]+)`", message)
    parts[1::2] = map(code_span, parts[1::2])
    parts[::2] = (re.sub(r"[\\`*_\[\]<>&~$#@!]", r"\\\g<0>", printable(p)) for p in parts[::2])
    return "".join(parts)


def in_cell(markup: str) -> str:
    """In a table, even a bar inside a code span would end the cell."""
    return markup.replace("|", "\\|")
