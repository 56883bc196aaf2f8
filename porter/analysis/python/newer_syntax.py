"""Python that is newer than the interpreter, which libcst reads, respelled so that `ast` can too.

Each name, call and statement keeps its offset. Only annotations and the text of f-strings are lost.
"""

import libcst as cst

from porter.analysis.python.concrete import ConcreteTree, parse
from porter.model import Span

# By name, since not every libcst has them all.
_FILLED_IN = ("FormattedString", "TemplatedString")
_FIELDS = ("FormattedStringExpression", "TemplatedStringExpression")
_LAZY_IMPORTS = {"LazyImport": "import", "LazyImportFrom": "from"}


def in_older_syntax(text: str) -> str | None:
    """`None` if libcst cannot read the text either."""
    parsed = parse(text)
    if not parsed:
        return None
    tree, older = ConcreteTree(parsed), list(text)

    def write(span: Span, first: str = "", last: str = "") -> None:
        older[span.start : span.end] = first.ljust(span.end - span.start - len(last)) + last

    unread: list[tuple[Span, str]] = []
    for node in tree.nodes:
        kind, parent = type(node).__name__, tree.parents[node]
        if not isinstance(parent, cst.ConcatenatedString) and _has_fields(node):
            write(tree.span(node), "[", "]")  # f"a{b}c{d}" becomes [  (b) (d)]
        elif kind in _FIELDS:
            expression = getattr(node, "expression")  # noqa: B009 (of a class known by name)
            write(tree.span(node), "(", ")")
            write(tree.span(expression), tree.code(expression))
        elif kind in _LAZY_IMPORTS:
            start, keyword = tree.span(node).start, _LAZY_IMPORTS[kind]
            write(Span(start, text.index(keyword, start) + len(keyword)), keyword)
        elif kind == "StarredDictComp":
            stars = text.index("**", tree.span(node).start)
            write(Span(stars, stars + 2))
        elif isinstance(node, cst.StarredElement) and isinstance(parent, cst.BaseSimpleComp):
            star = tree.span(node).start
            write(Span(star, star + 1))
        elif isinstance(node, cst.TypeParameters):
            unread.append((tree.span(node), ""))
        elif isinstance(node, cst.TypeAlias) or _is_bare_tuple_of_exceptions(node, parent):
            unread.append((tree.span(node), "_"))
    for span, stand_in in unread:
        write(span, stand_in)
    return "".join(older)


def _has_fields(node: cst.CSTNode) -> bool:
    while isinstance(node, cst.ConcatenatedString):
        if type(node.left).__name__ in _FILLED_IN:
            return True
        node = node.right
    return type(node).__name__ in _FILLED_IN


def _is_bare_tuple_of_exceptions(node: cst.CSTNode, parent: cst.CSTNode) -> bool:
    is_caught = isinstance(parent, cst.ExceptHandler | cst.ExceptStarHandler)
    return is_caught and isinstance(node, cst.Tuple) and not node.lpar
