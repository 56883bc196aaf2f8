"""porter's own version."""

from functools import cache


@cache
def version() -> str:
    from importlib import metadata  # slow to load, and seldom needed

    return metadata.version("porter")
