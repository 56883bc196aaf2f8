"""The one exception that reaches users, as a message and not a traceback."""

from collections.abc import Iterable


class PorterError(Exception):
    """Bad usage or unreadable input. The message names the file and the cause."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest known word, with a leading space; empty if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, list(known), n=1, cutoff=0.5)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
