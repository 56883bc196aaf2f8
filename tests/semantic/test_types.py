"""The types of expressions, through every kind of alias."""

import pytest

from tests.semantic.helpers import marked

BOX = "template <class T, class U = T> struct Box { T a; U b; T& operator[](int); T get(); };"
TRAITS = (
    "template <class T> struct V; template <> struct V<float> { typedef float4 type; };"
    " template <> struct V<double> { using type = double2; };"
)
TYPES = [
    # Aliases
    ("float4", "typedef float4 A; typedef A B; using C = B; C v; int x = «v»;"),
    ("float4", "#define A float4\n#define B const A\nB v; int x = «v»;"),
    ("float4", "#define VEC(t) t##4\nvoid f() { VEC(float) v; g(«v»); }"),
    ("float4", "#define VEC(t) t##4\nvoid f(const VEC(float)* v) { g(«v[0]»); }"),
    ("float4*", "typedef float4 A, *P; P v; int x = «v»;"),
    ("float4[]", "typedef float4 Row[2]; Row v[3]; int x = «v[0]»;"),
    ("float4", "template <class T> using Same = T; Same<float4> v; int x = «v»;"),
    ("float4", "float4 a; decltype(a) v; int x = «v»;"),
    ("float4", "typedef struct float4 float4; float4 v; int x = «v»;"),
    ("float4", "namespace a { typedef float4 T; } typedef int T; a::T v; int x = «v»;"),
    ("float4", "struct S { using T = float4; }; S::T v; int x = «v»;"),
    ("float", "typedef float4 T; void f() { typedef float T; T v; g(«v»); }"),
    ("float4", "typedef float4 T; void f() { { typedef float T; } T v; g(«v»); }"),
    ("float4", "typedef float4 T; T v; void f() { typedef float T; g(«v»); }"),
    ("?", "typedef float4 T; template <class T> void f(T v) { g(«v»); }"),
    ("float4", "std::conditional_t<(1 > 0), float4, int> v; int x = «v»;"),
    ("unsigned", "std::uint32_t v; int x = «v»;"),
    ("unsigned long long", "long unsigned long int v; int x = «v»;"),
    ("?", "typedef B A; typedef A B; decltype(v) v; int x = «v»;"),
    # Branches
    (
        "double2|float2",
        "#ifdef D\ntypedef double2 C;\n#else\ntypedef float2 C;\n#endif\nC v; int x = «v»;",
    ),
    (
        "double2|float2",
        "#ifdef D\n#define C double2\n#else\n#define C float2\n#endif\nC v; int x = «v»;",
    ),
    ("float", "#define T float4\n#undef T\n#define T float\nT v; int x = «v»;"),
    # auto
    ("float4", "void f(float4* p) { auto a = p; const auto& v = *a; g(«v»); }"),
    ("float4", "void f(std::vector<float4> all) { for (auto& v : all) g(«v»); }"),
    ("float4", "void f(float4 a) { g([v = a] { return «v»; }); }"),
    ("CUdeviceptr", "void f(CUdeviceptr p) { auto v = p + 4 * n; g(«v»); }"),
    # Members, elements and calls
    ("float4", "struct S { float4 m[2]; }; S* s; int x = «s->m[1]»;"),
    ("float", "struct S { float4 m; }; struct D : S {}; D s; int x = «s.m.y»;"),
    ("int", "struct S { float4 m; }; struct O { int m; }; O s; int x = «s.m»;"),
    ("float4", "typedef struct { union { float4 m; int i; }; } S; S s; int x = «s.m»;"),
    ("float4", "struct { float4 m; } s; int x = «s.m»;"),
    ("float4", "void f() { struct L { float4 m; } s; g(«s.m»); }"),
    ("float4", "struct S { float4 m; void f(); }; void S::f() { g(«this->m»); }"),
    ("float4", "struct S { float4 m; }; template <class T> void f(T s) { g(«s.m»); }"),
    ("float4", BOX + "Box<float4> s; int x = «s.b»;"),
    ("int", BOX + "Box<float4, int> s; int x = «s.b»;"),
    ("float4", BOX + "Box<Box<float4>> s; int x = «s[0].get()»;"),
    ("double2", TRAITS + "typedef double R; typename V<R>::type v; int x = «v»;"),
    ("double2|float4", TRAITS + "template <class T> void f(typename V<T>::type v) { g(«v»); }"),
    ("float4", "std::map<int, float4> m; int x = «m[1]»;"),
    ("float4", "std::vector<std::array<float4, 2>> m; int x = «m.back().at(0)»;"),
    ("float4", "static inline __device__ float4 f(int); int x = «f(1)»;"),
    ("float4", "auto f(int) -> float4 { return {}; } int x = «f(1)»;"),
    ("float4", "template <class T> T load(); int x = «load<float4>()»;"),
    ("?", "template <class T> T load(T); int x = «load(v)»;"),
    # Casts, literals and operators
    ("float4", "int x = «*reinterpret_cast<const float4*>(p)»;"),
    ("float4", "int x = «((float4*)p)[1]»;"),
    ("float4*", "int x = «new float4[2]»;"),
    ("float4", "int x = «make_float4(0, 0, 0, 0)»;"),
    ("float", "int x = «1.5e-3f * 2»;"),
    ("double", "float a; int x = «(a) * 2.»;"),
    ("int", "char a; int x = «-a + a»;"),
    ("unsigned", "int x = «threadIdx.x + 1»;"),
    ("bool", "float4 a; int x = «a.x < 1 && b > 2»;"),
    ("float|int", "int x = «a ? 1 : b ? 2.f : 3»;"),
    ("?", "int x = «unknown + 1»;"),
    # In macros
    ("float4", "#define M { float4 v; g(«v»); }\n"),
    ("float4", "#define M g(«v»)\nvoid f(float4 v) { M; }"),
    ("?", "float4 v;\n#define M(v) g(«v»)\n"),
]


@pytest.mark.parametrize(("expected", "text"), TYPES)
def test_type(expected, text):
    semantic, span = marked(text)
    found = (t.name + "*" * t.pointers + "[]" * t.arrays for t in semantic.types_of(span))
    assert "|".join(sorted(name or "?" for name in found)) == expected


def test_the_projects_own_float4_is_no_vector():
    semantic, span = marked("namespace a { struct float4 { float v; }; float4 v; int x = «v»; }")
    assert semantic.type_of(span).name == "float4"
    assert not semantic.has_type(span, "float4")


def test_a_chain_of_aliases_is_followed_however_long():
    aliases = "".join(f"typedef T{i} T{i + 1};" for i in range(1500))
    semantic, span = marked(f"typedef float4 T0; {aliases} T1500 v; int x = «v»;")
    assert semantic.has_type(span, "float4")


@pytest.mark.parametrize(
    ("expected", "text"),
    [
        (True, "template <class T> void f(T* a) { auto b = *a; «b».get<1>(); }"),
        (True, "template <int N> struct S { using A = B<N>; A m; void f() { «m».get<1>(); } };"),
        (False, "template <class T> void f(T a) { { T b; } B b; «b».get<1>(); }"),
        (False, "template <class T> void f(T a, B b) { «b.a».get<1>(); }"),
    ],
)
def test_dependence(expected, text):
    semantic, span = marked(text)
    assert semantic.is_dependent(span) == expected
