"""AMD GPU targets, from `mappings/targets.tsv`."""

from functools import cache

from porter.errors import PorterError, suggestion
from porter.resources import table_rows
from porter.targets import Target


@cache
def known_targets() -> dict[str, Target]:
    return {
        row["name"]: Target(
            row["name"],
            int(row["wavefront"]),
            int(row["shared_bytes"]),
            frozenset(row["features"].split()),
            row["products"],
        )
        for row in table_rows("targets")
    }


@cache
def parse_targets(text: str) -> tuple[Target, ...]:
    """The targets of a comma-separated `--arch` value, in order and without repeats."""
    known = known_targets()
    names = dict.fromkeys(text.replace(",", " ").replace(";", " ").split())
    if not names:
        raise PorterError(f"--arch is empty. Known targets: {', '.join(known)}.")
    for name in names:
        if name not in known:
            raise PorterError(
                f"unknown --arch '{name}'.{suggestion(name.lower(), known)}"
                f" Known targets: {', '.join(known)}."
            )
    return tuple(known[name] for name in names)
