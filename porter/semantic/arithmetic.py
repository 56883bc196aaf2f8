"""A rough reading of arithmetic types from declarations, with `None` for all that is unclear."""

import re
from bisect import bisect_left

from porter.caches import per_source
from porter.model import Span
from porter.project.visible import VisibleFiles
from porter.syntax.masking import blank
from porter.syntax.outline import Region
from porter.syntax.source import Source

_SPELLINGS = {
    "int": "int signed int32_t",
    "unsigned": "unsigned unsigned-int uint uint32_t",
    "long": "long long-int long-long long-long-int int64_t ptrdiff_t",
    "size_t": "size_t unsigned-long unsigned-long-long unsigned-long-int uint64_t ulong",
    "short": "short short-int int16_t",
    "ushort": "unsigned-short ushort uint16_t",
    "char": "char signed-char int8_t",
    "uchar": "unsigned-char uchar uint8_t",
    "float": "float",
    "double": "double",
    "bool": "bool",
}
_KINDS = {word: kind for kind, words in _SPELLINGS.items() for word in words.split()}
_TYPE = (
    rf"(?:(?:unsigned|signed|long|short)\s+)*+(?:{'|'.join(w for w in _KINDS if '-' not in w)})?"
)
_DECLARATION = re.compile(
    rf"\b(?=[a-z])({_TYPE})(?<![(,;])\b(?:\s*const\b)?+[\s&]*+([A-Za-z_]\w*+)(?=\s*[=;,)])"
    r"((?:\s*=[^;,(){}]*+)?(?:,\s*\w++(?:\s*=[^;,(){}]*+)?(?=\s*[,;]))*+)"
)
_OPERAND = re.compile(r"(?<![\w.])([\w.]+(?:(?<=\d[eE])[-+]\w+)?)(\s*[(\[]|\s*->|\s*::)?")
_ALIAS = re.compile(r"\s*+([\w$]++);")
_BUILT_IN = re.compile(r"(?:threadIdx|blockIdx|blockDim|gridDim)\.[xyz]")


def kind_of(written: str) -> str | None:
    """One name for each arithmetic type, such as `unsigned` for `const uint32_t`."""
    return _KINDS.get(
        "-".join(re.sub(r"\b(?:const|constexpr|static|std\s*::)", " ", written).split())
    )


@per_source
def declared_kinds(source: Source, span: Span) -> dict[str, str | None]:
    """The arithmetic variables declared in `span`. One declared with two types maps to `None`."""
    return _kinds_in(source.code_of(span))


def _kinds_in(code: str) -> dict[str, str | None]:
    kinds: dict[str, str | None] = {}
    for written, first, rest in _DECLARATION.findall(code):
        if kind := kind_of(written):
            for name in (first, *re.findall(r",\s*(\w+)", rest)):
                kinds[name] = kind if kinds.get(name, kind) == kind else None
    return kinds


def operand_kinds(files: VisibleFiles, span: Span) -> set[str | None]:
    """The types of the names and numbers in an expression."""
    source = files.source
    function = None if source.directive_at(span.start) else source.function_at(span.start)
    known = declared_kinds(source, function.span) if function else {}
    kinds: set[str | None] = set()
    for word, suffix in _OPERAND.findall(source.code_of(span)):
        if suffix:
            kinds.add(None)
        elif word in known:
            kinds.add(known[word])
        elif word.isidentifier() and word.isupper():
            values = _OPERAND.findall(files.expand(word))
            kinds.update(None if after else _literal_kind(value) for value, after in values)
        else:
            kinds.add("unsigned" if _BUILT_IN.fullmatch(word) else _literal_kind(word))
    return kinds


def _literal_kind(word: str) -> str | None:
    if word.isdigit():
        return "int" if len(word) < 10 else None
    if re.fullmatch(r"\d+[uU]", word):
        return "unsigned"
    match = re.fullmatch(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?([fF]?)", word)
    return match and ("float" if match[1] else "double")


def find_class(files: VisibleFiles, name: str) -> tuple[Source, Region] | None:
    """The project's struct or class of that name, `typedef struct {...} name` included."""

    def classes(source: Source) -> list[tuple[Source, Region]]:
        return [(source, region) for region in _classes(source).get(name, ())[:1]]

    return next(iter(files.gather(name, classes)), None)


@per_source
def _classes(source: Source) -> dict[str, list[Region]]:
    found: dict[str, list[Region]] = {}
    for region in source.outline.regions:
        if region.kind in ("struct", "class"):
            found.setdefault(region.name, []).append(region)
            if alias := _ALIAS.match(source.code, region.body.end):
                found.setdefault(alias[1], []).append(region)
    return found


@per_source
def _definitions(source: Source) -> list[Span]:
    functions, regions = source.outline
    return sorted([*(function.span for function in functions), *(r.body for r in regions)])


@per_source
def data_members(source: Source, region: Region) -> str:
    """The code of a class without its functions and inner classes."""
    start, end = region.body
    spans = _definitions(source)
    inner = spans[bisect_left(spans, (start + 1,)) : bisect_left(spans, (end,))]
    inner = [span for span in inner if span.end <= end]
    return blank(
        source.code_without_directives[start:end], [(a - start, b - start) for a, b in inner]
    )[1:-1]


def member_kinds(source: Source, region: Region) -> list[str | None]:
    """The type of each data member, in order."""
    kinds: list[str | None] = []
    for statement in data_members(source, region).split(";")[:-1]:
        known = _kinds_in(statement + ";")
        kinds += known.values() if known else [None] * (statement.count(",") + 1)
    return kinds
