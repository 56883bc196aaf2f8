"""Translating a list of nvcc options, in any build language, by `mappings/builds/flags.tsv`."""

import re
from collections.abc import Iterator, Sequence, Set
from functools import cache
from typing import NamedTuple

from porter.analysis.builds import codes
from porter.analysis.builds.libraries import find_library
from porter.model import FindingKind, Remark, Severity, Span
from porter.tables.builds import FLAGS, Flag

ARCH = "<arch>"
"""Stands in a `Rewrite` for the option that names the targets, which each language spells."""

PLATFORM_DEFINE = "-D__HIP_PLATFORM_AMD__"
OPTIMISE_DEVICE = "-Xarch_device -O3"
ALLOW_NARROWING = "-Wno-narrowing"
# nvcc sees a store through a cast pointer, and keeps the work of a function with no return.
ALLOW_UNDEFINED = "-fno-strict-aliasing -fno-strict-return"
FOR_HOST = "-Xarch_host"
ALLOW_UNCHECKED = "-Wno-unused-result"

_COMMA = re.compile(r"(?<!\\),(?![^(){}]{0,200}[)}])")
_LIBRARY_FILE = re.compile(r"(.*/|-l:)lib([\w-]+)\.(?:so[.\d]*|a)")
_JOINED_THREADS = re.compile(r"(?<=^-t)(?=\d+$)")
_NEXT_MACRO = re.compile(r"[A-Z_][A-Z0-9_]*|[A-Za-z_]\w*=[^\"']*")
LINE_TABLES = "-gline-tables-only"
# clang takes the last of two options. With nvcc, the second here wins wherever it stands.
_GIVES_WAY = {
    "-fno-hip-fp32-correctly-rounded-divide-sqrt": re.compile(
        r"-prec-(?:div|sqrt)[= ]+(?:true|1)\b"
    ),
    "-fgpu-flush-denormals-to-zero": re.compile(r"-ftz[= ]+(?:false|0)\b"),
    LINE_TABLES: re.compile(r"(?<![\w-])(?:-g[23]?|-G|--debug|--device-debug)(?![\w-])"),
}
# The host compiler's options that would change a kernel's arithmetic, which nvcc keeps from it.
HOST_MATH = re.compile(
    r"(?<![\w-])-(?:Ofast|f(?:fast|associative|reciprocal)-math|funsafe-math-optimizations"
    r"|ffinite-math-only|fno-signed-zeros|fno-honor-(?:nans|infinities)|ffp-model=fast)(?![\w-])"
)
_KEEPS_COMMAS = ("-Wl,", "-Wa,", "-Wp,")


class Advice(NamedTuple):
    code: FindingKind
    severity: Severity
    message: str

    def at(self, span: Span) -> Remark:
        return self.code.at(span, self.message, self.severity)


class Rewrite(NamedTuple):
    """Words `first` up to `stop` become `words`. `value` is the option's own."""

    first: int
    stop: int
    words: tuple[str, ...]
    value: str = ""
    advice: Advice | None = None


@cache
def _rows() -> dict[str, list[Flag]]:
    rows: dict[str, list[Flag]] = {}
    for row in FLAGS:
        for spelling in row.nvcc:
            rows.setdefault(spelling, []).append(row)
    return rows


def advice_for(option: str) -> str:
    return _rows()[option][0].advice


def overruled_in(text: str) -> frozenset[str]:
    """The options that a translation must not write, where this text holds other options."""
    return frozenset(option for option, winner in _GIVES_WAY.items() if winner.search(text))


def rewrites(
    words: Sequence[str], for_nvcc: bool, overruled: Set[str] = frozenset()
) -> Iterator[Rewrite]:
    """The changes to a list. Unless it is `for_nvcc`, only options that are nvcc's alone change.

    `overruled` is for the other lists that may reach the same command.
    """
    here: Set[str] | None = None
    at = 0
    while at < len(words):
        found = _option(words, at, for_nvcc) if "-" in words[at][:3] else None
        found = found or _library(words[at], at, for_nvcc)
        if found and not _GIVES_WAY.keys().isdisjoint(found.words):
            here = overruled_in(" ".join(words)) if here is None else here
            found = _giving_way(found, here, overruled)
        if found and (found.advice or found.words != tuple(words[at : found.stop])):
            yield found
        at = found.stop if found else at + 1


def _giving_way(rewrite: Rewrite, here: Set[str], elsewhere: Set[str]) -> Rewrite:
    if rewrite.words == (LINE_TABLES,) and LINE_TABLES in elsewhere - here:
        return rewrite._replace(words=("-Xarch_device", LINE_TABLES))  # -g may be for some builds
    # An option that says so itself yields only to its own list: elsewhere may be another branch.
    lost = here if rewrite.value else here | elsewhere
    return rewrite._replace(words=tuple(word for word in rewrite.words if word not in lost))


def translate(words: Sequence[str], for_nvcc: bool = True) -> list[str]:
    """The whole list after the changes."""
    result: list[str] = []
    done = 0
    for rewrite in rewrites(words, for_nvcc):
        result += [*words[done : rewrite.first], *rewrite.words]
        done = rewrite.stop
    return [*result, *words[done:]]


def unquoted(word: str) -> str:
    while word[-1:] in ('"', "'"):
        quote = next((q for q in ('\\"', '"', "'") if word.startswith(q)), None)
        if not quote or len(word) < 2 * len(quote) or not word.endswith(quote):
            return word
        inside = word[len(quote) : -len(quote)]
        if quote in inside.replace("\\" + quote, ""):
            return word
        word = inside
    return word


def _option(words: Sequence[str], at: int, for_nvcc: bool) -> Rewrite | None:
    name, equals, attached = _JOINED_THREADS.sub("=", unquoted(words[at])).partition("=")
    for row in _rows().get(name, ()):
        if not (for_nvcc or row.distinct) or (equals and not row.value):
            continue
        stop, written = at + 1, attached
        if row.value and not equals:
            if stop == len(words):
                continue
            stop, written = stop + 1, words[stop]
        if not row.value or re.fullmatch(row.value, unquoted(written), re.S):
            return _apply(row, words, at, stop, written)
    return None


def _apply(row: Flag, words: Sequence[str], at: int, stop: int, written: str) -> Rewrite:
    old, hip, value = tuple(words[at:stop]), row.hip, unquoted(written)
    advice = None
    if hip == "=":
        new = old
    elif hip == "<host>":
        new, advice = _host_options(old, value)
    elif hip == "<linker>":
        is_plain = len(old) == 2 and old[0] == "-Xlinker" and not re.search(r"[,\s]", value)
        new = old if is_plain else ("-Wl," + _quoted_as(written, ",".join(value.split())),)
    elif hip.startswith("<each "):
        option = hip[6:-1]
        listed = _items(option, value)
        new = tuple(translate([option + item for item in listed]))
        if new == (option + value,):
            new = old if old[0] == option else (option + written,)
    else:
        new = tuple(word.replace("{}", written) for word in hip.split())
    if row.finding:
        outcome = "is not an option of hipcc" if hip == "=" else "was dropped"
        if hip not in ("", "="):
            outcome = f"became {' '.join(new)}"
        message = f"{' '.join(old)} {outcome}: {row.advice}"
        advice = Advice(codes.FLAG, row.finding, message)
    return Rewrite(at, stop, new, value, advice)


def _items(option: str, value: str) -> list[str]:
    """nvcc takes a list. A macro's value may hold commas too, in quotes or behind a backslash."""
    items = [item for item in _COMMA.split(value) if item]
    is_list = option != "-D" or all(map(_NEXT_MACRO.fullmatch, items[1:]))
    return items if is_list else [value]


def _quoted_as(written: str, value: str) -> str:
    """Quotes stay where they matter, as around `$ORIGIN`."""
    is_needed = written[:1] in ('"', "'") and "$" in value
    return written[0] + value + written[0] if is_needed else value


def _host_options(old: tuple[str, ...], value: str) -> tuple[tuple[str, ...], Advice | None]:
    if re.match(r"/[A-Za-z][^/]*(?:$|[\s,])", value):
        message = f"{value} is for Microsoft's compiler, and stays; HIP on Windows needs clang's"
        return old, Advice(codes.FLAG, "note", message)
    options = [word for option in host_options(value) for word in for_host_alone(option)]
    if "-Werror" not in options:
        return tuple(options), None
    message = (
        "-Werror was dropped: clang's warnings differ from nvcc's, and HIP warns of each unchecked"
        " status; put it back once the build is free of them"
    )
    return tuple(o for o in options if o != "-Werror"), Advice(codes.FLAG, "note", message)


def for_host_alone(option: str) -> list[str]:
    """A host compiler's option, as hipcc must be given it for kernels to stay exact."""
    if option == "-Ofast":
        return ["-O3", FOR_HOST, "-ffast-math"]
    return [FOR_HOST, option] if HOST_MATH.fullmatch(option) else [option]


def host_options(value: str) -> list[str]:
    """The options in the value of `-Xcompiler`, which nvcc splits at spaces and commas."""
    options: list[str] = []
    for part in re.findall(r"(?:\$[({][^(){}]*[)}]|\S)+", value):
        items = [part] if part.startswith(_KEEPS_COMMAS) else _COMMA.split(part)
        options += [unquoted(item).replace("\\,", ",") for item in items if item]
    return options


def _library(word: str, at: int, for_nvcc: bool) -> Rewrite | None:
    option, value = word[:2], word[2:]
    if for_nvcc and "," in value and option in ("-l", "-I", "-L", "-D", "-U"):
        if (items := _items(option, value)) != [value]:
            return Rewrite(at, at + 1, tuple(translate([option + item for item in items])))
        unescaped = re.sub(r"\\+,", ",", value)
        if _items(option, unescaped) == [unescaped]:
            return Rewrite(at, at + 1, (option + unescaped,))
    file = _LIBRARY_FILE.fullmatch(word) if "lib" in word else None
    name = file[2] if file else word[2:] if word.startswith("-l") else ""
    library = find_library(name) if name not in ("", "toolkit") else None
    if not library or (file and not re.match(r"-l:|/|\$.*(?:cuda|lib64)", file[1], re.I)):
        return None
    if library.link:
        return Rewrite(at, at + 1, (f"-l{library.link}",))
    message = f"{word} was dropped. {library.advice}"
    advice = Advice(codes.LIBRARY, "warning", message) if library.advice else None
    return Rewrite(at, at + 1, (), advice=advice)
