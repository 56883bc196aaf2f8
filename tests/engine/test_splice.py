import pytest

from porter.engine.splice import Overlap, resolve, splice
from porter.model import Change, Edit, Span, insertion, replace


def applied(text, *changes):
    return splice(text, resolve(text, changes, "\r\n"))


def test_insertions_keep_their_order_and_lines_take_the_files_ends():
    wrap = Change(Span(0, 1), "", [insertion(0, "(\n"), insertion(1, ")")])
    assert applied("a", wrap, replace(Span(0, 1), "b", ""), wrap) == "(\r\n(\r\nb))"


def test_carried_spans_bring_other_edits_along():
    swap = Change(Span(0, 7), "", [Edit(Span(0, 7), ["g(", Span(5, 6), ", ", Span(2, 3), ")"])])
    assert applied("f(a, b);", swap, replace(Span(2, 3), "x", "")) == "g(b, x);"


@pytest.mark.parametrize("second", [Span(1, 2), Span(2, 5), Span(0, 3), Span(1, 1)])
def test_overlap_is_loud(second):
    with pytest.raises(Overlap):
        applied("abcdef", replace(Span(0, 3), "x", ""), replace(second, "y", ""))
