"""Lookups that take a shorter way on large or deep code give the same answers there."""

import pytest

from porter.model import Span
from porter.syntax.brackets import Brackets, nests_deeper_than
from porter.syntax.source import Source
from porter.syntax.statements import statement_start


def test_occurrences_do_not_depend_on_how_many_names_were_asked_for():
    names = [f"v{number}" for number in range(400)]
    text = "".join(f"{name} = ${name} + {name}_ + {name}; // {name}\n" for name in names)
    source = Source("a.cu", text)
    for name in names:
        assert len(source.occurrences(name)) == 2
        assert source.occurrences(name) == Source("a.cu", text).occurrences(name)


@pytest.mark.parametrize("pair", ["()", "[]", "{}"])
@pytest.mark.parametrize(("depth", "filling"), [(1, 0), (9, 5), (10, 5), (40, 5), (2, 30_000)])
def test_a_bracket_closes_at_any_depth_and_distance(pair, depth, filling):
    group = pair[0] * depth + "x" * filling + pair[1] * depth
    assert Brackets(f"a{group}{pair}").closing(1) == len(group)
    assert Brackets(group[:-1]).closing(0) is None
    assert Brackets(f"{pair}a{group}").opening(len(group) + 2) == 3
    assert Brackets(group[1:]).opening(len(group) - 2) is None


@pytest.mark.parametrize("name", ["i", "$n", "index"])
@pytest.mark.parametrize("gap", [1, 40_000])
def test_a_word_is_found_only_where_it_stands_whole_inside_the_span(name, gap):
    source = Source("a.cu", f"{name} {name}x x{name} {name}${' ' * gap}{name}")
    assert source.occurrences_in("", Span(0, len(source.code))) == []
    last = len(source.code) - len(name)
    assert [at.start for at in source.occurrences(name)] == [0, last]
    assert source.occurrences_in(name, Span(1, last + len(name) - 1)) == []
    assert source.occurrences_in(name, Span(len(name), 2 * len(name) + 1)) == []


@pytest.mark.parametrize(
    "marked",
    [
        "a;< int b = f(1, g[2]), >c;",
        "f(a, (b), [<c, d(e), >g]);",
        "f(<a, {1}, (b), {2, 3}, >c);",
        "f(<a, g({1}, h[2]), >c);",
        "{ f(); }< int >a;",
        "<struct S { int m; } a, >b;",
    ],
)
def test_a_statement_starts_after_its_delimiter_or_open_bracket(marked):
    code = marked.replace("<", "").replace(">", "")
    brackets = Brackets(code)
    for _ in ("worked out", "remembered"):
        assert statement_start(brackets, marked.index(">") - 1) == marked.index("<")


@pytest.mark.parametrize(
    ("code", "depth"), [("", 0), ("()()", 1), ("(())([{}])()", 3), ("))((", 0), ("{}{{}{[", 3)]
)
def test_nesting_depth(code, depth):
    assert not nests_deeper_than(code, depth)
    assert not depth or nests_deeper_than(code, depth - 1)


def test_what_lies_around_a_place():
    text = (
        "#if A\nnamespace n { struct s {\n#if B\n#else\nint in;\n#endif\n}; int mid; }\n#endif\nout"
    )
    source = Source("a.cu", text)
    expected = {"in;": (["A", "1"], ["n", "s"]), "mid": (["A"], ["n"]), "out": ([], [])}
    for word, (conditions, regions) in expected.items():
        at = text.index(word)
        assert [branch.condition for _, branch in source.branches_at(at)] == conditions
        assert [region.name for region in source.regions_at(at)] == regions
