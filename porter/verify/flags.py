"""The options of a compiler's command line that decide what a source file means."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from porter.buildfiles import relocatable

# The spellings of nvcc, gcc and clang, longest first where one starts another.
_SPELLINGS = {
    "--include-path": "-I",
    "--include-directory": "-I",
    "--system-include": "-isystem",
    "--define-macro": "-D",
    "--undefine-macro": "-U",
    "--pre-include": "-include",
    "--std": "-std=",
    "-std": "-std=",
    "-isystem": "-isystem",
    "-iquote": "-iquote",
    "-idirafter": "-idirafter",
    "-include": "-include",
    "-I": "-I",
    "-D": "-D",
    "-U": "-U",
}
_PATH_OPTIONS = frozenset({"-I", "-isystem", "-iquote", "-idirafter", "-include"})
_HOST_OPTIONS = re.compile(r"(?:-Xcompiler|--compiler-options)(?:=(.*))?")
_KEPT_AS_IT_IS = re.compile(r"-fopenmp|-f(?:un)?signed-char|-fms-extensions|-pthread")
_STANDARD = re.compile(r"(?:c|gnu)(?:\+\+)?\d\w")


class Option(NamedTuple):
    """`name` is clang's spelling, which `value` follows with no space. Paths are absolute."""

    name: str
    value: str = ""

    @property
    def is_path(self) -> bool:
        return self.name in _PATH_OPTIONS

    def __str__(self) -> str:
        return self.name + self.value


SEPARATE_COMPILATION = Option(relocatable.HIPCC_OPTION)


class Built(NamedTuple):
    """How the build compiles a unit. `by_host` is false where that is not known.

    `words` are the whole command line, unchecked, if there is a build file.
    """

    options: list[Option]
    by_host: bool = False
    words: Sequence[str] | None = None


def read_options(words: Iterable[str], folder: Path) -> Iterator[Option]:
    """All else is dropped, so build files cannot make the compiler load a plug-in or write."""
    pending = list(words)[::-1]

    def next_word() -> str:
        return pending.pop() if pending else ""

    while pending:
        word = pending.pop()
        if host := _HOST_OPTIONS.fullmatch(word):
            pending += reversed(re.split(r"[,\s]+", (host[1] or next_word()).strip("\"'")))
        elif relocatable.begins_request([word, *pending[-1:]]):
            yield SEPARATE_COMPILATION
        elif _KEPT_AS_IT_IS.fullmatch(word):
            yield Option(word)
        elif word == "-include-pch":
            next_word()
        elif spelling := next(filter(word.startswith, _SPELLINGS), None):
            value = word[len(spelling) :].removeprefix("=") or next_word()
            yield from _options(_SPELLINGS[spelling], value, folder)


def _options(name: str, value: str, folder: Path) -> Iterator[Option]:
    if not value or "\0" in value:
        return
    if name in _PATH_OPTIONS:
        is_list = "," in value and not (folder / value).exists()  # nvcc takes `-I a,b`
        for path in value.split(",") if is_list else [value]:
            is_searched_for = name == "-include" and not (folder / path).exists()
            yield Option(name, path if is_searched_for else str((folder / path).resolve()))
    elif _STANDARD.fullmatch(value) if name == "-std=" else re.match(r"[A-Za-z_]", value):
        yield Option(name, value)


def is_cuda_toolkit(option: Option, root: Path) -> bool:
    """Whether the option points at NVIDIA's headers, which would hide names left unported."""
    path = Path(option.value)
    if not option.is_path or path.is_relative_to(root):
        return False
    return any((folder / "cuda_runtime_api.h").is_file() for folder in (path, path.parent))
