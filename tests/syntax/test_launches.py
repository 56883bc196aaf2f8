import pytest

from porter.syntax.source import Source
from tests.helpers import port


def launches(text):
    source = Source("a.cu", text)

    def shown(span):
        return span and " ".join(source.text_of(span).split())

    return [
        (shown(found.kernel), [*map(shown, found.configuration)], shown(found.arguments))
        for found in source.launches.whole
    ]


@pytest.mark.parametrize(
    "kernel",
    [
        "k",
        "::k",
        "a::b::k<float, 16, true>",
        "k<std::pair<int, int>>",
        "k<(N > 2), N << 1>",
        "(*pointer)",
        "table[i + 1]",
        "self->kernels[0].run",
        "pick(a, b)",
        "Outer<T>::template k<U>",
        "((void (*)(int))p)",
    ],
)
@pytest.mark.parametrize("before", ["", "x = 1;", "if (a) ", "else ", "case 1: ", "#if A\n"])
def test_kernel_expressions(before, kernel):
    assert launches(f"{before}{kernel}<<<g, b>>>(x, y);") == [(kernel, ["g", "b"], "x, y")]


@pytest.mark.parametrize(
    "settings",
    [
        ["dim3(a, b)", "dim3{1, 2}"],
        ["n >> 6", "1 << 8", "0", "stream"],
        ["up<4, 2>(n)", "std::max<int>(a, b)"],
        ["a < b ? a : b", "c > d ? 1 : 2"],
        ["1", "2", "sizeof(a<b<c<int>>>)"],
        ["size<a<b<int>>>::value", "32"],
        ["1", "size<a<b<int>>>()"],
        ["1", "threads<int>"],
        ["p->n", "v[i]"],
    ],
)
def test_configurations(settings):
    assert launches(f"k<<<{', '.join(settings)}>>>(x);") == [("k", settings, "x")]


def test_lines_comments_spaces_and_macros():
    text = "#define GO(n) \\\n  run_##n << < 1, /* > */ \\\n 2 >> > \\\n (n)\nk\n<<<1,\n2>>>\n();"
    assert launches(text) == [("run_##n", ["1", "2"], "n"), ("k", ["1", "2"], "")]


def test_macro_that_holds_only_the_configuration():
    text = "#define ON(g) <<<g, 1>>>\n(void)0;"
    assert launches(text) == [(None, ["g", "1"], None)]
    assert port(text, launch="ggl").lines("launch-kept") == [1]


@pytest.mark.parametrize(
    "text",
    [
        "// k<<<1, 2>>>();",
        "/* k<<<1, 2>>>(); */",
        'puts("k<<<1, 2>>>()");',
        'R"x( ") k<<<1, 2>>>() )x";',
        "friend ostream& operator<<<T>(ostream&, a<b<c<int>>>);",
        "friend ostream& operator<< <>(ostream&, X);",
        "a<b<c<int>>> v;",
        "<<<<<<< HEAD\n>>>>>>> theirs",
    ],
)
def test_not_launches(text):
    assert Source("a.cu", text).launches == ([], [])


def test_unclosed_launch_is_reported_and_spares_the_next():
    ported = port("void f() { k<<<1, 2(x);\n k << <1, 2>> >(x); }")
    assert ported.lines("unclosed-launch") == [1]
    assert "k <<<1, 2>>>(x)" in ported.text


def test_ggl_keeps_a_launch_whose_macro_hides_commas():
    ported = port("#define SHAPE 1, 2\nvoid f() { k<<<SHAPE, 0, s>>>(); }", launch="ggl")
    assert "k<<<SHAPE, 0, s>>>()" in ported.text


def test_ggl_protects_commas_from_the_preprocessor():
    text = port("void f() { k<A, B><<<up<4, 2>(n), dim3{1, 2}>>>(x); }", launch="ggl").text
    assert "hipLaunchKernelGGL((k<A, B>), (up<4, 2>(n)), (dim3{1, 2}), 0, 0, x);" in text
