"""CMakeLists.txt and `.cmake` files."""

import re
from collections.abc import Iterable

from porter.model import Outcome
from porter.rules import rule
from porter.unit import Unit

# A file with no CUDA word may still make a target of `.cu` files, or link a library, by a variable.
_MAY_CONCERN_CUDA = (
    r"cuda|nvcc|nvidia|\.cu\b|gencode|-xcompiler"
    r"|add_(?:executable|library)|target_sources|link_libraries"
)


@rule(languages=("cmake",))
def cmake(unit: Unit) -> Iterable[Outcome]:
    is_cmakes_own = re.search(r"(?:^|/)FindCUDA(?:Toolkit)?(?:\.cmake$|/)", unit.path)
    if is_cmakes_own or not re.search(_MAY_CONCERN_CUDA, unit.source.text.lower()):
        return ()
    from porter.builds.cmake.port import port_cmake

    return port_cmake(unit)
