import pytest

from porter.syntax.expressions import evaluate
from porter.syntax.source import Source


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a // b \\\n c\nd", "a d"),
        ("a /* b\n */ c /* d", "a c"),
        ('a "b\\" c" d "e\nf', "a d f"),
        ("a '\"' b '\\'' c", "a b c"),
        ("1'000'000 a 0x1'f b", "1 000 a 0x1 f b"),
        ('R"(a " b\n)" c', "R c"),
        ("#include <a/b.h>\n#error c isn't d\ne", "include error e"),
    ],
)
def test_only_code_is_seen(text, names):
    source = Source("a.cu", text)
    assert source.names == set(names.split())
    assert len(source.code) == len(text)


def test_outline():
    source = Source(
        "a.cu",
        """
        namespace n { extern "C" {
        REGISTER(x)
        template <int N = (3 > 2)> __global__ void __launch_bounds__(256) k(int a[], P p = {}) {}
        struct __align__(8) S : B<int> {
         public:
          S() : a{1}, b(2) { }
          bool operator()(int) const;
          auto get() -> decltype(a) { return a; }
        };
        int table[] = {f(1), 2};
        int value = g(2);
        #if A
        void split(int) {
        #else
        void split(long) {
        #endif
        }
        } }
        void last() {}
        """,
    )
    found = [(f.name, f.scope, f.body is not None) for f in source.outline.functions]
    assert found == [
        ("k", ("n",), True),
        ("S", ("n", "S"), True),
        ("operator()", ("n", "S"), False),
        ("get", ("n", "S"), True),
        ("split", ("n",), True),
        ("last", (), True),
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * 3 << 1", 14),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("010 + 0x10u + 0b10 + 1'000", 1026),
        ("(unsigned int)4 + static_cast<size_t>(1) + int(1)", 6),
        ("0 && unknown", 0),
        ("unknown || 1", 1),
        ("1 ? 2 : unknown", 2),
        ("unknown + 1", None),
        ("1 / 0", None),
        ("1 << 4000000000", None),
        ("9" * 5000, None),
        ("1.5", None),
        ("(" * 500 + "1" + ")" * 500, None),
        ("1 +", None),
        ("f(", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_evaluate(text, value):
    assert evaluate(text) == value
