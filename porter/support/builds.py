"""The files of `porter_support/` that build files use. A rule asks for one as `build:<name>`."""

from collections.abc import Callable, Set

from porter.settings import Settings

PREFIX = "build:"


def render_build_files(
    needs: Set[str], settings: Settings, existing: Callable[[str], str | None]
) -> dict[str, str]:
    """The text of each file, by its path in the tree."""
    return {}
