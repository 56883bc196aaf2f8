"""AMD GPU targets, from `mappings/device/targets.tsv`."""

from functools import cache

from porter.errors import PorterError, suggestion
from porter.tables.tsv import built_in
from porter.targets import Target

TARGETS = built_in("device/targets", Target)


@cache
def known_targets() -> dict[str, Target]:
    return {target.name: target for target in TARGETS}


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
