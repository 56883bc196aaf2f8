"""One file's text, and views of it that are each worked out on first use."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, wraps
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, TypeVarTuple

from porter.encoding import Encoding
from porter.model import Span
from porter.syntax import directives, masking
from porter.syntax.brackets import Brackets
from porter.syntax.directives import Branch, Conditional, Directive, Include, Macro
from porter.syntax.launches import Launches, find_launches
from porter.syntax.nesting import Nesting
from porter.syntax.outline import Function, Outline, Region, find_outline
from porter.syntax.platforms import one_platform_spans

if TYPE_CHECKING:
    from tree_sitter import Node

_WORD_CHARACTERS = frozenset(masking.WORD_CHARACTERS)
_SPACE = re.compile(r"\s*")
_UTF8 = Encoding()
# An index of all words costs about as much as this many searches for one.
_MOST_SEARCHES = 150

T = TypeVar("T")
Key = TypeVarTuple("Key")


class Call(NamedTuple):
    """`span` runs from the name to the closing bracket; `inside` is between the brackets."""

    name: Span
    span: Span
    inside: Span
    arguments: list[Span]


class Source:
    """`text` is the decoded file. `code` is the same length, with all but code blank."""

    def __init__(self, path: str, text: str, encoding: Encoding = _UTF8) -> None:
        self.path, self.text, self.encoding = path, text, encoding
        self._occurrences: dict[str, list[Span]] = {}
        self._searches = 0
        self._trees: dict[Span, Node] = {}
        self.memo: dict[object, Any] = {}

    @cached_property
    def code(self) -> str:
        return masking.mask(self.text)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every identifier and number in the code."""
        return frozenset(masking.words(self.code))

    @cached_property
    def vocabulary(self) -> str:
        """The `names` in no order, with spaces between: a short text to seek part of one in."""
        return " ".join(self.names)

    def text_of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def code_of(self, span: Span) -> str:
        return self.code[span.start : span.end]

    # Lines

    @cached_property
    def newline(self) -> str:
        text = self.text
        return "\r\n" if "\r" in text and text.count("\r\n") * 2 > text.count("\n") else "\n"

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate([len(line) + 1 for line in self.text.split("\n")[:-1]])]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, both from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line_at(self, offset: int) -> Span:
        """The line that holds `offset`, with its newline."""
        end = self.text.find("\n", offset) + 1 or len(self.text)
        return Span(self.text.rfind("\n", 0, offset) + 1, end)

    def indent_at(self, offset: int) -> str:
        line = self.text_of(self.line_at(offset))
        return line[: len(line) - len(line.lstrip(" \t"))]

    # Tokens

    def occurrences(self, name: str) -> list[Span]:
        """Where `name` stands in the code as a whole word."""
        if name not in self._occurrences:
            if name not in self.names:
                return []
            length = len(name)
            self._occurrences[name] = [Span(at, at + length) for at in self._starts_of(name)]
        return self._occurrences[name]

    def occurrences_in(self, name: str, span: Span) -> list[Span]:
        found = self.occurrences(name)
        inside = found[bisect_left(found, (span.start,)) : bisect_left(found, (span.end,))]
        return [at for at in inside if at.end <= span.end]

    def _starts_of(self, name: str) -> Iterator[int]:
        self._searches += 1
        code = self.code
        if self._searches > _MOST_SEARCHES:
            yield from self._word_starts[name]
            return
        start = code.find(name)
        while start >= 0:
            end = start + len(name)
            if code[end : end + 1] not in _WORD_CHARACTERS and (
                not start or code[start - 1] not in _WORD_CHARACTERS
            ):
                yield start
            start = code.find(name, end)

    @cached_property
    def _word_starts(self) -> Mapping[str, Sequence[int]]:
        return masking.word_starts(self.code)

    def skip_space(self, offset: int) -> int:
        """The offset of the first code character at or after `offset`."""
        match = _SPACE.match(self.code, offset)
        return match.end() if match else offset

    def skip_space_back(self, offset: int) -> int:
        """The offset just past the last code character before `offset`."""
        code = self.code
        while offset > 0 and code[offset - 1] <= " ":
            start = offset - 80 if offset > 80 else 0
            offset = start + len(code[start : offset - 1].rstrip())
        return offset

    def word_before(self, offset: int) -> str:
        end = self.skip_space_back(offset)
        return self.code[masking.run_start(self.code, end, masking.WORD_CHARACTERS) : end]

    def follows(self, offset: int, *tokens: str) -> bool:
        """Whether the code before `offset` ends with one of `tokens`."""
        return self.code.endswith(tokens, 0, self.skip_space_back(offset))

    def precedes(self, offset: int, *tokens: str) -> bool:
        """Whether the code from `offset` on starts with one of `tokens`."""
        return self.code.startswith(tokens, self.skip_space(offset))

    @cached_property
    def brackets(self) -> Brackets:
        return Brackets(self.code)

    def parenthesised(self, offset: int) -> Span | None:
        """The inside of the round brackets that come next, if any do."""
        start = self.skip_space(offset)
        end = self.brackets.closing(start) if self.code.startswith("(", start) else None
        return Span(start + 1, end) if end else None

    def call_at(self, name: Span) -> Call | None:
        """The call (or declarator) whose function is `name`, template arguments allowed."""
        after = self.skip_space(name.end)
        if self.code.startswith("<", after):
            after = (self.brackets.closing_angle(after) or after - 1) + 1
        inside = self.parenthesised(after)
        if not inside:
            return None
        return Call(name, Span(name.start, inside.end + 1), inside, self.brackets.split(inside))

    @cached_property
    def launches(self) -> Launches:
        return find_launches(self)

    # The preprocessor

    @cached_property
    def directives(self) -> list[Directive]:
        return directives.find_directives(self.code)

    @cached_property
    def includes(self) -> list[Include]:
        return directives.find_includes(self.text, self.code, self.directives)

    @cached_property
    def macros(self) -> dict[str, list[Macro]]:
        return directives.find_macros(self.code, self.directives)

    @cached_property
    def conditionals(self) -> list[Conditional]:
        return directives.find_conditionals(self.code, self.directives)

    @cached_property
    def include_guard(self) -> Branch | None:
        """The `#ifndef X` / `#define X` branch that wraps the file."""
        if not self.conditionals:
            return None
        branch = self.conditionals[0][0]
        name = re.fullmatch(r"!\s*defined[\s(]*(\w+)[\s)]*", branch.condition)
        wraps = not self.statements[: branch.body.start].strip()
        if (
            name
            and name[1] in self.macros
            and wraps
            and not self.statements[branch.body.end :].strip()
        ):
            rest = [d for d in self.directives if d.span.start > branch.body.end]
            return None if any(d.name != "pragma" for d in rest) else branch
        return None

    @cached_property
    def one_platform(self) -> list[Span]:
        """The branches that are already meant for AMD alone or NVIDIA alone."""
        is_possible = any(part in self.vocabulary for part in ("HIP", "ROCM", "__AMD"))
        return one_platform_spans(self.conditionals) if is_possible else []

    def is_for_one_platform(self, span: Span) -> bool:
        around = self._one_platform.around(span.start) if self.one_platform else ()
        return any(outer.holds(span) for outer in around)

    @cached_property
    def _one_platform(self) -> Nesting[Span]:
        return Nesting((span, span) for span in self.one_platform)

    @cached_property
    def pasted_support(self) -> list[Span]:
        """The support pieces that an earlier port pasted in."""
        if "PORTER_" not in self.vocabulary or "#ifndef PORTER_" not in self.code:
            return []
        firsts = (conditional[0] for conditional in self.conditionals)
        guarded = (b for b in firsts if b.condition.startswith("!defined(PORTER_"))
        return [branch.body for branch in guarded if branch != self.include_guard]

    def directive_at(self, offset: int) -> Directive | None:
        after = bisect_right(self._directive_starts, offset)
        directive = self.directives[after - 1] if after else None
        return directive if directive and offset < directive.span.end else None

    @cached_property
    def _directive_starts(self) -> list[int]:
        return [directive.span.start for directive in self.directives]

    def macro_at(self, offset: int) -> Macro | None:
        """The macro whose `#define` holds `offset`."""
        directive = self.directive_at(offset)
        if not directive or directive.name != "define":
            return None
        return next(iter(directives.find_macros(self.code, [directive]).values()), [None])[0]

    def branches_at(self, offset: int) -> Iterator[tuple[Conditional, Branch]]:
        """The conditional branches around `offset`, outermost first, but for the include guard."""
        return iter(self._branches.around(offset))

    @cached_property
    def _branches(self) -> Nesting[tuple[Conditional, Branch]]:
        return Nesting(
            (branch.body, (conditional, branch))
            for conditional in self.conditionals
            for branch in conditional
            if branch != self.include_guard
        )

    # Structure

    @cached_property
    def statements(self) -> str:
        """`code` without directives, and with one branch only where branches split brackets."""
        hidden: list[tuple[int, int]] = [directive.span for directive in self.directives]
        for conditional in self.conditionals:
            live = [branch for branch in conditional if branch.condition != "0"]
            kept = live[:1]
            if len(conditional) > len(kept) and not all(map(self._is_balanced, conditional)):
                hidden += [branch.body for branch in conditional if branch not in kept]
        return masking.blank(self.code, hidden)

    def _is_balanced(self, branch: Branch) -> bool:
        code = self.code_of(branch.body)
        return code.count("{") == code.count("}") and code.count("(") == code.count(")")

    @cached_property
    def outline(self) -> Outline:
        return find_outline(Brackets(self.statements))

    def function_at(self, offset: int) -> Function | None:
        functions = self.outline.functions
        after = bisect_right(self._function_starts, offset)
        return functions[after - 1] if after and offset < functions[after - 1].span.end else None

    @cached_property
    def _function_starts(self) -> list[int]:
        return [function.span.start for function in self.outline.functions]

    @cached_property
    def functions_by_name(self) -> Mapping[str, list[Function]]:
        """Definitions and declarations, in order."""
        found: dict[str, list[Function]] = {}
        for function in self.outline.functions:
            found.setdefault(function.name, []).append(function)
        return found

    def regions_at(self, offset: int) -> list[Region]:
        """The namespaces and classes around `offset`, outermost first."""
        return self._regions.around(offset)

    @cached_property
    def _regions(self) -> Nesting[Region]:
        return Nesting((region.body, region) for region in self.outline.regions)

    @cached_property
    def _plain_cpp(self) -> bytes:
        from porter.syntax.tree import as_plain_cpp

        return as_plain_cpp(self)

    def tree(self, span: Span) -> "Node":
        """The syntax tree of `span`, usually one function's. Macro bodies are not in it."""
        from porter.syntax.tree import parse

        if span not in self._trees:
            self._trees[span] = parse(self._plain_cpp, span)
        return self._trees[span]


def per_source(function: Callable[[Source, *Key], T]) -> Callable[[Source, *Key], T]:
    """Caches a function of a source (and hashable arguments) for as long as the source lives."""

    @wraps(function)
    def cached(source: Source, *arguments: *Key) -> T:
        key = (function, arguments)
        if key not in source.memo:
            source.memo[key] = function(source, *arguments)
        result: T = source.memo[key]
        return result

    return cached


@per_source
def holds_pattern(source: Source, pattern: str) -> bool:
    """Whether a regex is found in the code: for a question that every use of a name asks."""
    return bool(re.search(pattern, source.code))
