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
    needs: Set[str], support_texts: Iterable[str], existing: Callable[[str], str | None]
) -> dict[str, str]:
    """The list only ever shrinks, so a port of one file spares what the others use."""
    old = existing(PATH)
    names = refused_names() if old is None else refused_names().intersection(words(old))
    kept = names - {need.removeprefix(PREFIX) for need in needs}
    kept = kept.difference(*map(words, support_texts))
    if old is not None and kept == names:
        return {}
    text = _OPENING
    for row in SHARED_NAMES:
        if row.guards and (listed := sorted(kept & row.names)):
            start = "#pragma GCC poison "
            lines = textwrap.fill(
                " ".join(listed), 100, initial_indent=start, subsequent_indent=start
            )
            condition = " && ".join(f"defined({guard})" for guard in row.guards)
            text += f"#if {condition}\n{lines}\n#endif\n"
    return {PATH: stamped(PATH, text)}
