"""Whether a build asks for relocatable device code, in nvcc's spellings or in hipcc's."""

import re
from collections.abc import Sequence
from functools import cache

from porter.tables.builds import FLAGS

HIPCC_OPTION = "-fgpu-rdc"

_CMAKE_SETTINGS = ("CUDA_SEPARABLE_COMPILATION", "CMAKE_CUDA_SEPARABLE_COMPILATION")
_OFF = re.compile(r"(?i)|0|off|no|false|n")


@cache
def spellings() -> dict[str, bool]:
    """Each option and CMake setting that asks for it, and whether it takes a value.

    nvcc's are those that the table of options turns into hipcc's, but for the device link.
    """
    rows = (row for row in FLAGS if HIPCC_OPTION in row.hip and "--hip-link" not in row.hip)
    of_nvcc = {spelling: bool(row.value) for row in rows for spelling in row.nvcc}
    return {HIPCC_OPTION: False, **of_nvcc, **dict.fromkeys(_CMAKE_SETTINGS, True)}


def is_spelled_in(text: str) -> bool:
    """Whether a text holds one of nvcc's spellings: a cheap test, for whether to read it."""
    return any(spelling in text for spelling in spellings() if spelling != HIPCC_OPTION)


def is_cmake_setting(name: str) -> bool:
    return name in _CMAKE_SETTINGS


def is_off(value: str) -> bool:
    return bool(_OFF.fullmatch(value.strip("\"'")))


def begins_request(words: Sequence[str]) -> bool:
    """Whether the first word turns it on. A value that is not known here, as `$(RDC)`, does."""
    name, equals, value = words[0].strip("\"'").partition("=")
    if name not in spellings():
        return False
    values = [value] if equals else words[1:2]
    return not (spellings()[name] and any(map(is_off, values)))


def is_requested(words: Sequence[str]) -> bool:
    return any(begins_request(words[index : index + 2]) for index in range(len(words)))
