"""A header that refuses the CUDA names which HIP has too, with another meaning.

Any other name that the headers lack is a compile error by itself. These would compile, and might
compute something else, if upstream came to use one and the tree was not ported again.
"""

import textwrap
from collections.abc import Callable, Iterable, Set

from porter.languages import SHADOW_FOLDER
from porter.support.stamp import stamped
from porter.syntax.masking import words
from porter.tables.device import SHARED_NAMES

HEADER = "porter_unported.h"
PATH = f"{SHADOW_FOLDER}/{HEADER}"
PREFIX = "mentioned:"

_OPENING = """\
/* HIP has these names too, with results that differ from CUDA's. Before you use one, run
   `porter port` again: it supplies CUDA's meaning and takes the name off this list. If a header
   from outside the project uses one, delete the name here. */
"""


def refused_names() -> frozenset[str]:
    return frozenset(name for row in SHARED_NAMES if row.guards for name in row.names)


def render_unported(
    needs: Set[str], other_code: Iterable[str], existing: Callable[[str], str | None]
) -> dict[str, str]:
    """The names of one of HIP's headers are listed once a header of ours includes that.

    From then on its list only shrinks, so a port of one file spares what the others use.
    """
    old = existing(PATH)
    spared = {need.removeprefix(PREFIX) for need in needs if need.startswith(PREFIX)}
    included = {need.rpartition("<")[2].removesuffix(">") for need in needs if "#include <" in need}
    lists = {}
    for row in (row for row in SHARED_NAMES if row.guards):
        condition = "#if " + " && ".join(f"defined({guard})" for guard in row.guards) + "\n"
        if old and condition in old:
            lists[condition] = row.names.intersection(words(old))
        elif row.header in included:
            lists[condition] = row.names
    spared.update(*map(words, other_code))
    is_listed = old is not None and all(condition in old for condition in lists)
    if is_listed and all(map(spared.isdisjoint, lists.values())):
        return {}
    blocks = (
        f"{condition}{_refusal(names - spared)}#endif\n" for condition, names in lists.items()
    )
    return {PATH: stamped(PATH, _OPENING + "".join(blocks))}


def _refusal(names: Set[str]) -> str:
    start = "#pragma GCC poison "
    lines = textwrap.wrap(" ".join(sorted(names)), 100 - len(start))
    return "".join(f"{start}{line}\n" for line in lines)
