"""Whether a name that the toolkit also has is, at some place, the project's own."""

import re
from typing import Literal, NamedTuple

from porter.caches import per_source
from porter.model import Span
from porter.project.visible import VisibleFiles
from porter.syntax.platforms import one_platform_branches
from porter.syntax.source import Source, holds_pattern

Kind = Literal["macro", "type", "function", "prototype", "variable"]

_NOT_TYPES = frozenset(
    "return case else do goto new delete throw sizeof typedef const constexpr static"
    " extern inline volatile typename friend template operator using co_return and or not"
    " virtual explicit __shared__ __device__ __host__ __constant__ __managed__"
    " __restrict__ register".split()
)
_NOT_BEFORE_NAMES = _NOT_TYPES - {"const", "__restrict__"}
_TAGS = frozenset({"struct", "class", "union", "enum", "namespace"})
_USED_AS_TYPE = re.compile(r"\s+[A-Za-z_]|\s*[*&]+\s*(?:[)>,]|\w+\s*[;=])")
_FIRST_DECLARATOR = re.compile(r"([\w:\s]*\w[\s*&]+)\w+\s*[=,]")
_ENDS_STATEMENT = re.compile(r"[^;{}]{0,300};")
_TOOLKIT_TEST = re.compile(r"CUDA|NVCC|CUBLAS_VER|CUSPARSE_VER|CUB_VERSION")


class Declaration(NamedTuple):
    kind: Kind
    source: Source
    at: Span


class Ownership:
    def __init__(self, files: VisibleFiles) -> None:
        self.files = files
        self._declarations: dict[str, list[Declaration]] = {}

    def declarations(self, name: str) -> list[Declaration]:
        """The project's declarations of `name` that the file can see."""
        if name not in self._declarations:
            found = self.files.gather(name, lambda source: declarations_in(source, name))
            self._declarations[name] = found
        return self._declarations[name]

    def is_own(self, name: str, at: Span, replaceable: bool = True) -> bool:
        """Whether the use of `name` at `at` means something that the project declares.

        A name that has a HIP twin (`replaceable`) stays the toolkit's when the project merely
        redeclares it, overloads it or stands in for it on old toolkits: such a declaration is
        renamed with its uses.
        """
        source = self.files.source
        before = source.skip_space_back(at.start)
        if source.code.endswith((".", "->"), 0, before) and not source.code.endswith(
            "..", 0, before
        ):
            return True
        declarations = self.declarations(name)
        if not declarations or not replaceable:
            return bool(declarations)
        if source.code.endswith("::", 0, before):
            qualifier = source.word_before(before - 2)
            is_global = not qualifier or qualifier in _NOT_TYPES
            if any(self._is_nested(declaration) for declaration in declarations):
                return not is_global
        return any(self._hides(declaration, name, at) for declaration in declarations)

    def _is_nested(self, declaration: Declaration) -> bool:
        regions = declaration.source.regions_at(declaration.at.start)
        return any(region.kind != "extern" and region.name for region in regions)

    def _hides(self, declaration: Declaration, name: str, at: Span) -> bool:
        kind, home, place = declaration
        source = self.files.source
        if home.is_for_one_platform(place):
            branches = one_platform_branches([chain for chain, _ in home.branches_at(place.start)])
            return any(side == "amd" and branch.body.holds(place) for branch, side in branches)
        if kind == "variable":
            as_type = source.word_before(at.start) in _TAGS or _USED_AS_TYPE.match(
                source.code, at.end
            )
            if as_type and not (home is source and at == place):
                return False
            function = home.function_at(place.start)
            if function:
                return home is source and place.start <= at.start < function.span.end
        if _stands_in(home, place, name):
            return False
        if kind == "type":
            if function := home.function_at(place.start):
                return home is source and function.span.holds(at)
            return not self._redeclares_handle(home, place)
        if kind != "macro" and self._is_nested(declaration):
            return self._shares_region(declaration, at)
        if kind == "function":
            return not self._library_is_included(name)
        if kind == "macro":
            # `#define cudaMalloc(p, n) log(cudaMalloc(p, n))` wraps the real one.
            macros = home.macros.get(name, ())
            return not any(re.search(rf"\b{name}\b", macro.text) for macro in macros)
        return kind != "prototype"

    def _shares_region(self, declaration: Declaration, at: Span) -> bool:
        source = self.files.source
        regions = declaration.source.regions_at(declaration.at.start)
        owner = [region.name for region in regions if region.name][-1]
        if any(region.name == owner for region in source.regions_at(at.start)):
            return True
        bases = re.compile(
            rf"\b(?:class|struct)\s[^;{{}}]*:[^;{{}}]*\b{re.escape(owner)}\b[^;{{}}]*$"
        )
        for start, _ in (region.body for region in source.regions_at(at.start)):
            if bases.search(source.code, max(0, start - 300), start):
                return True
        function = source.function_at(at.start)
        head = source.code[function.span.start : function.name_span.start] if function else ""
        return bool(
            re.search(rf"\b{re.escape(owner)}\s*(?:<[^;]*>\s*)?::\s*$", head)
            or holds_pattern(source, rf"using\s+namespace\s+[\w:]*\b{re.escape(owner)}\s*;")
        )

    def _redeclares_handle(self, home: Source, place: Span) -> bool:
        """As in `typedef struct CUstream_st* cudaStream_t`, which spares a header."""
        line = home.code_of(home.line_at(place.start))
        tag = re.search(r"(\w+)\s*\*", line)
        return bool(tag and self.files.project.tables.name(tag[1]))

    def _library_is_included(self, name: str) -> bool:
        tables = self.files.project.tables
        row = tables.name(name)
        if not row or name.startswith(("cuda", "__")):
            return True
        sources = (*self.files.visible, *self.files.context)
        headers = (tables.header(i.header) for source in sources for i in source.includes)
        return any(header and header.library == row.library for header in headers)


def _stands_in(home: Source, place: Span, name: str) -> bool:
    """Whether the declaration is only there for toolkits or compilers that lack the name."""
    return any(
        _TOOLKIT_TEST.search(branch.condition) or name in branch.condition
        for conditional, _ in home.branches_at(place.start)
        for branch in conditional
    )


def declarations_in(source: Source, name: str) -> list[Declaration]:
    return [Declaration(kind, source, at) for kind, at in _declared(source, name)]


@per_source
def _declared(source: Source, name: str) -> list[tuple[Kind, Span]]:
    return [(kind, at) for at in source.occurrences(name) if (kind := _kind(source, at))]


def _kind(source: Source, at: Span) -> Kind | None:
    code = source.code
    before = source.skip_space_back(at.start)
    last = code[before - 1 : before]
    if last in ";()=!" or last == "":
        return None
    after = source.skip_space(at.end)
    following = code[after : after + 1]
    if last in "{,":
        if following in "=,}" and _in_enum(source, before):
            return "variable"
        return (
            "variable" if following in "=,;[" and _continues_declaration(source, before) else None
        )
    if last in "*&" and following in "=,;[" and _continues_declaration(source, before):
        return "variable"
    word = source.word_before(before)
    if directive := source.directive_at(before - 1):
        return "macro" if word == "define" and at.start < directive.span.end else None
    if word in ("class", "typename") and following in ",>=":
        is_parameter = source.follows(before - len(word), "<", ",")
        return "type" if is_parameter and source.function_at(at.start) else None
    if word in _TAGS:
        opens = following == "{" or (following == ":" and code[after + 1 : after + 2] != ":")
        return "type" if opens or (word == "namespace" and following == "=") else None
    if word == "using":
        return "type" if following == "=" else None
    if last == "}":
        return "type" if following == ";" else None
    if following not in "(=;,)[{" or code.startswith("==", after) or word in _NOT_BEFORE_NAMES:
        return None
    if not word and (last not in "*&>" or code.endswith(("&&", "->", ">>"), 0, before)):
        return None
    head = source.code_without_directives[max(0, at.start - 160) : at.start]
    if re.search(r"\btypedef\b[^;{}()]*$", head):
        return "type"
    if following == "(":
        function = source.function_at(at.start)
        if function and function.name_span == at:
            return "function" if function.body else "prototype"
        return None
    statement = re.split(r"[;{}(,]", head)[-1]
    if not _is_type(statement) or (
        not word and following in ",)" and not _in_parameters(source, at)
    ):
        return None
    if word == "const" and not re.search(r"\w[\s*&]+const\s*$", statement):
        return None
    return "variable"


def _is_type(text: str) -> bool:
    text = re.sub(r"<.*>", " ", re.sub(r"^.*(?<!:):(?!:)", "", text, flags=re.DOTALL))
    return bool(re.fullmatch(r"\s*[A-Za-z_][\w:\s*&]*", text)) and not re.search(
        r"\b(?:return|case|else)\b", text
    )


def _continues_declaration(source: Source, before: int) -> bool:
    """Whether the code up to `before` is like `int a = 0, *`, so that a declarator follows."""
    head = source.code_without_directives[max(0, before - 300) : before]
    if not head.rstrip("*& \t\r\n").endswith(","):
        return False
    *earlier, statement = re.split(r"[;{}]", head)
    if (before > 300 and not earlier) or not _ENDS_STATEMENT.match(source.code, before):
        return False
    count = 1
    while count:
        statement, count = re.subn(r"\([^()]*\)|\[[^\[\]]*\]", "", statement)
    first = _FIRST_DECLARATOR.match(statement)
    return bool(first and "(" not in statement and _is_type(first[1]))


def _in_parameters(source: Source, at: Span) -> bool:
    function = source.function_at(at.start)
    return bool(function and function.parameters.holds(at))


def _in_enum(source: Source, before: int) -> bool:
    if "enum" not in source.names:
        return False
    brace = source.code.rfind("{", max(0, before - 20_000), before)
    head = source.code[max(0, brace - 120) : max(0, brace)]
    return source.code.find("}", brace, before) < 0 and bool(re.search(r"\benum\b[^;{}()]*$", head))
