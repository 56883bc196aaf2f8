"""The toolkit's libraries as the linker and CMake name them, from `mappings/builds/`."""

import re
from functools import lru_cache
from typing import NamedTuple

from porter.tables import libraries
from porter.tables.builds import LINK_LIBRARIES


class Library(NamedTuple):
    """`link` is empty if there is nothing to link; `advice` then says if that is a loss."""

    link: str
    package: str
    target: str
    advice: str


@lru_cache(maxsize=1024)
def find_library(name: str) -> Library | None:
    """What stands for a name such as `cublas` or `cudart_static`; `None` if it is not NVIDIA's."""
    if not name.startswith(("cu", "nv", "npp", "nccl", "toolkit")):
        return None
    for row in LINK_LIBRARIES:
        if re.fullmatch(f"(?:{row.cuda})(?:_static)?", name):
            advice = libraries()[row.library].advice if row.needed else ""
            return Library(row.link, row.package, row.target, advice)
    return None


def find_package(name: str) -> Library | None:
    """As `find_library`, for the name of a CMake package, which may be the product's."""
    return find_library("nvinfer" if name.lower() == "tensorrt" else name.lower())


def is_rocm_library(name: str) -> bool:
    return any(row.link == name for row in LINK_LIBRARIES if row.link)
