"""What the `#if` branches around two places say of one, given the other."""

from porter.syntax.source import Source


def is_excluded(source: Source, declared: int, used: int = -1) -> bool:
    """Whether the preprocessor never keeps `declared`, or never together with `used`."""
    return any(
        branch.condition == "0" or conditional[0].body.start <= used < conditional[-1].body.end
        for conditional, branch in source.branches_at(declared)
        if not branch.body.start <= used < branch.body.end
    )


def is_conditional(source: Source, declared: int, used: int) -> bool:
    """Whether the preprocessor may keep `used` without `declared`."""
    return any(not b.body.start <= used < b.body.end for _, b in source.branches_at(declared))
