"""Trees that keep CUDA: finding their tops, and telling them from plain ports."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from porter.english import plural
from porter.errors import PorterError
from porter.languages import (
    FORCED_HEADER,
    SHADOW_FOLDER,
    SUPPORT_FOLDER,
    Language,
    is_header,
    is_support_header,
    language_of_path,
)
from porter.syntax.masking import mask

MARKER = f"{SHADOW_FOLDER}/{FORCED_HEADER}"

_DEVICE_CODE = re.compile(r"\b__(?:global|device)__\b|<<<")
_CUDA_INCLUDE = re.compile(r"(?m)^[ \t]*#[ \t]*include.*\.cuh?[\">]")


def keeps_cuda(folder: Path) -> bool:
    """Whether the folder is the top of such a tree."""
    return os.path.isfile(folder / MARKER)  # noqa: PTH113 (Path's may raise)


def kept_root(place: Path) -> Path | None:
    """The top of the tree that keeps CUDA and holds this file or folder, whose path is real."""
    start = place if os.path.isdir(place) else place.parent  # noqa: PTH112 (Path's may raise)
    root = next(filter(keeps_cuda, (start, *start.parents)), None)
    return None if root and root != start and _is_shared(root) else root


def _is_shared(folder: Path) -> bool:
    """A port of one file in the home folder, say, must not claim every project below it."""
    from tempfile import gettempdir

    shared = (gettempdir(), os.path.expanduser("~"), folder.anchor)  # noqa: PTH111 (may raise)
    return str(folder) in map(os.path.realpath, shared)


def has_device_code(path: str, text: str) -> bool:
    """Whether nvcc would compile the file as CUDA, and not hand it to the host's compiler."""
    language = language_of_path(path)
    if language != "cpp":
        return language in ("cuda", "hip")  # PyTorch's translation writes `.hip` files
    return bool(_DEVICE_CODE.search(mask(text)) or _CUDA_INCLUDE.search(text))


def shadow_flags(root: Path, path: str, text: str) -> list[str]:
    """What hipcc needs for a source of the tree at `root`.

    As with nvcc, only device code gets the runtime's header unasked. That is named by its whole
    path, since the current folder would be searched first.
    """
    forced = [f"-include{root / MARKER}"] if has_device_code(path, text) else []
    return [f"-I{root / SHADOW_FOLDER}", *forced]


def plain_port_remark(root: Path, languages: Mapping[str, Language | None]) -> str:
    """What a first port that keeps CUDA must say of `.cu` files that are HIP already, if anything.

    Refuses a whole plain port, which has no NVIDIA build left to keep.
    """
    own = {path: language for path, language in languages.items() if not is_support_header(path)}
    ported = [path for path in own if own[path] == "hip" and language_of_path(path) == "cuda"]
    if not ported or keeps_cuda(root):
        return ""
    has_cuda = any(own[path] == "cuda" and not is_header(path) for path in own)
    if not has_cuda or (root / SUPPORT_FOLDER).is_dir():
        raise PorterError(
            f"{root / ported[0]} is ported to HIP already, so there is no NVIDIA build to keep;"
            " use --keep-cuda on the CUDA original, or go on without it"
        )
    return (
        f"Left as HIP already: {plural(len(ported), 'file')}, such as {ported[0]}."
        " --keep-cuda does not bring back an NVIDIA build of those."
    )
