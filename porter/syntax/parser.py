"""tree-sitter-cpp syntax trees. Byte offsets in a tree are offsets in the source."""

import re
from functools import cache

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Range

from porter.caches import per_source
from porter.model import Span
from porter.syntax.masking import blank
from porter.syntax.source import Source

_QUALIFIER = re.compile(
    r"__(?:(?:global|device|host|shared|constant|managed|forceinline|noinline|inline|restrict"
    r"|grid_constant)__\b|(launch_bounds|align|cluster_dims|maxnreg)__\s*(?=\())"
)
_CHARACTER = re.compile(r"' +'")


@cache
def language() -> Language:
    return Language(tree_sitter_cpp.language())


@per_source
def as_plain_cpp(source: Source) -> bytes:
    """The code with CUDA's qualifiers, launch configurations and all directives blank."""
    hidden = [(launch.opener.start, launch.closer.end) for launch in source.launches.whole]
    for match in _QUALIFIER.finditer(source.code_without_directives):
        end = source.brackets.closing(match.end()) if match[1] else None
        hidden.append((match.start(), end + 1 if end else match.end()))
    code = blank(source.code_without_directives, hidden)
    return _CHARACTER.sub(lambda match: "'c'".ljust(len(match[0])), code).encode("ascii")


def parse(plain: bytes, span: Span) -> Node:
    """The tree of one part of a file, such as a function."""
    part = Range((0, span.start), (0, span.end), span.start, span.end)
    return Parser(language(), included_ranges=[part]).parse(plain).root_node


@per_source
def syntax_tree(source: Source, span: Span) -> Node:
    """The syntax tree of `span`, usually one function's. Macro bodies are not in it."""
    return parse(as_plain_cpp(source), span)


def parse_expression(source: Source, span: Span) -> Node:
    """The tree of an expression that no function's tree holds, such as a launch's grid."""
    code = bytes(span.start) + source.code_of(span).encode("ascii") + b";"
    root = parse(code, Span(span.start, span.end + 1))
    return root.descendant_for_byte_range(*span) or root
