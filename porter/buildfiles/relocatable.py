"""Whether a build asks for relocatable device code, in nvcc's spellings or in hipcc's."""

import re
from collections.abc import Sequence
from itertools import pairwise

HIPCC_OPTION = "-fgpu-rdc"

_SWITCHES = frozenset({HIPCC_OPTION, "-dc", "--device-c"})
_WITH_VALUE = frozenset({"-rdc", "--relocatable-device-code"})
_CMAKE_SETTINGS = frozenset({"CUDA_SEPARABLE_COMPILATION", "CMAKE_CUDA_SEPARABLE_COMPILATION"})
_OFF = re.compile(r"(?i)|0|off|no|false|n")

SPELLINGS = _SWITCHES | _WITH_VALUE | _CMAKE_SETTINGS


def is_cmake_setting(name: str) -> bool:
    return name in _CMAKE_SETTINGS


def is_off(value: str) -> bool:
    return bool(_OFF.fullmatch(value))


def is_request(word: str, following: str = "true") -> bool:
    """Whether an option or a CMake setting turns it on. A value that is not known here does."""
    name, equals, value = word.strip("\"'").partition("=")
    if name in _WITH_VALUE or name in _CMAKE_SETTINGS:
        return not is_off(value if equals else following)
    return name in _SWITCHES


def is_requested(words: Sequence[str]) -> bool:
    return any(is_request(word, following) for word, following in pairwise([*words, "true"]))
