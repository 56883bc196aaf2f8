"""The tables of options and libraries, as `porter_support/bin/nvcc` spells them in bash."""

import re
from functools import cache
from shlex import quote

from porter.tables.api import HOST_COMPILERS
from porter.tables.builds import FLAGS, LINK_LIBRARIES, Flag, with_version

# CMake's packages for the toolkit's header libraries. `hip.cmake` supplies them.
HEADER_PACKAGES = ("Thrust", "CUB", "CCCL", "libcudacxx")
# Only CMake has a library of this name, and there it stands for the headers.
_NO_FILE = "toolkit"
# What a script can do and an edit cannot, as the first three columns of `flags.tsv`. These rows
# come first. An option that starts with `--nvcc-` is for the script itself.
_OWN_ROWS = (
    ("-ccbin --compiler-bindir", ".+", "--nvcc-host {}"),
    ("-std --std", r".*\+\+.+", "--nvcc-standard {}"),
    ("-dlink --device-link", "", "--nvcc-step dlink"),
    ("-lib --lib", "", "--nvcc-step lib"),
    ("-fatbin --fatbin", "", "--nvcc-step fatbin"),
    ("-cubin --cubin", "", "--nvcc-step cubin"),
    ("-run --run", "", "--nvcc-step run"),
    ("-run-args --run-args", ".+", "<each --nvcc-argument=>"),
    ("-odir --output-directory", ".+", "--nvcc-folder {}"),
    ("-optf --options-file", ".+", "<file>"),
    ("-dryrun --dryrun", "", "--nvcc-dry-run"),
    ("-v --verbose", "", "--nvcc-verbose"),
    ("-V --version", "", "--nvcc-step version"),
    ("-arch-ls --list-gpu-arch", "", "--nvcc-step compute_80"),
    ("-code-ls --list-gpu-code", "", "--nvcc-step sm_80"),
    ("-G --device-debug", "", "-g --nvcc-debug"),
    ("-x", r"c|c\+\+", "-x {}"),
    (
        "-D__CUDACC__",
        "",
        "",
    ),  # FindCUDA sets it to list dependencies; ROCm's headers would see nvcc.
    ("-ptx --ptx", "", "--nvcc-step ptx"),
)
# The sources may test these under CUDA's name, and HIP's headers test them under HIP's.
_TWIN_MACROS = (
    "CUDA_API_PER_THREAD_DEFAULT_STREAM",
    "__CUDA_NO_HALF_OPERATORS__",
    "__CUDA_NO_HALF_CONVERSIONS__",
)


@cache
def _rows() -> list[Flag]:
    macros = [sign + name for name in _TWIN_MACROS for sign in ("-D", "-U")]
    own = [*_OWN_ROWS]
    for word in macros:
        twin = word.replace("CUDA", "HIP")
        own += [(word, "", f"{word} {twin}"), (word, ".+", f"{word}={{}} {twin}={{}}")]
    flags = (Flag(tuple(nvcc.split()), value, hip, False, "", "") for nvcc, value, hip in own)
    return [*flags, *FLAGS]


def falls_short(option: str) -> bool:
    """Whether the script cannot give what the option asks of nvcc."""
    row = next((row for row in _rows() if option in row.nvcc), None)
    return bool(row and row.hip in ("=", "--nvcc-step ptx"))


@cache
def tables() -> dict[str, object]:
    """What the templates take."""
    rows = [row for row in LINK_LIBRARIES if not row.needed]
    no_twin = "|".join(row.cuda for row in LINK_LIBRARIES if row.needed)
    return {
        "version": with_version("{major}.{minor}"),
        "header_packages": HEADER_PACKAGES,
        "options": _options(),
        "libraries": [(_posix("|".join(_names(row.cuda))), row.link) for row in rows],
        "rejected": "|".join(row.header for row in HOST_COMPILERS if "c++" in row.languages),
        "no_twin": _posix(no_twin),
        "twins": [f"{name}={row.link}" for row in rows if row.link for name in _names(row.cuda)],
        "built_in": [n for row in rows if not row.link for n in _names(row.cuda) if n.isalnum()],
        "links": [row.link for row in rows if row.link],
    }


def _names(pattern: str) -> list[str]:
    return [name for name in pattern.split("|") if name != _NO_FILE]


def _options() -> list[tuple[str, str]]:
    """The arms of a `case`: the spellings that have the same rows, and those rows."""
    rows: dict[str, list[Flag]] = {}
    for row in _rows():
        for spelling in row.nvcc:
            earlier = rows.setdefault(spelling, [])
            if not any(_hides(other, row) for other in earlier):
                earlier.append(row)
    arms: dict[str, list[str]] = {}
    for spelling, found in rows.items():
        kept = (row for row in found if row.hip != "=")
        if cells := [quote(cell) for row in kept for cell in (_posix(row.value), row.hip)]:
            arms.setdefault(" ".join(cells), []).append(spelling)
    return [(_wrapped(spellings), cells) for cells, spellings in arms.items()]


def _hides(earlier: Flag, later: Flag) -> bool:
    return earlier.value == later.value or (earlier.value == ".+" and bool(later.value))


def _wrapped(spellings: list[str]) -> str:
    lines = re.findall(r"\S.{0,84}(?: \||$)", " | ".join(spellings))
    return " \\\n      ".join(lines)


def _posix(pattern: str) -> str:
    """Python's notation, as far as the tables use it, for bash's `=~`."""
    return pattern.replace("(?:", "(").replace(r"\d", "[0-9]").replace(r"\w", "[[:alnum:]_]")
