"""Which declaration a name means, seen by its value, and whether a toolkit's name is hidden."""

import pytest

from tests.semantic.helpers import marked

VALUES = [
    # Blocks, parameters and statements
    (1, "const int n = 1; int f() { return «n»; }"),
    (2, "const int n = 1; int f() { const int n = 2; return «n»; }"),
    (1, "const int n = 1; int f() { { const int n = 2; } return «n»; }"),
    (1, "const int n = 1; int f() { int a = «n»; const int n = 2; }"),
    (None, "const int n = 1; int f(int n) { return «n»; }"),
    (None, "const int n = 1; int f() { int n = 2; return «n»; }"),
    (None, "const int n = 1; int f() { int a, *b, n; return «n»; }"),
    (None, "const int n = 1; template <int n> int f() { return «n»; }"),
    (None, "const int n = 1; template <int n> struct S { int f() { return «n»; } };"),
    (None, "const int n = 1; void f() { for (int n = 0;;) for (;;) g(«n»); }"),
    (None, "const int n = 1; void f() { for (int n : v) if (a) g(); else g(«n»); }"),
    (None, "const int n = 1; void f() { for (int n; a;) do g(); while («n»); }"),
    (1, "const int n = 1; void f() { for (int n = 0;;) g(); g(«n»); }"),
    (None, "const int n = 1; void f() { if (int n = g()) {} else { g(«n»); } }"),
    (None, "const int n = 1; void f() { while (int n = g()) g(«n»); }"),
    (None, "const int n = 1; void f() { try {} catch (int n) { g(«n»); } }"),
    (None, "const int n = 1; void f() { auto [a, n] = p; g(«n»); }"),
    (None, "const int n = 1; void f() { g([](int n) { return «n»; }); }"),
    (None, "const int n = 1; void f() { g([=] __device__ (int n) { return «n»; }); }"),
    (None, "const int n = 1; void f() { g([n = h()] { return «n»; }); }"),
    (1, "const int n = 1; void f() { g([](int n) { return 0; }, «n»); }"),
    (None, "const int n = 1; auto f = [](int n) { return «n»; };"),
    (1, "const int n = 1; auto f = [] { const int n = 2; }; int a = «n»;"),
    (None, "const int n = 1; void f() { struct L { int g(int n) { return «n»; } }; }"),
    (None, "const int n = 1; void f() { TRACE(x) int n = g(); g(«n»); }"),
    (1, "const int n = 1; void f() { int a[] = {m * n, 2}; g(«n»); }"),
    # Classes and namespaces
    (None, "const int n = 1; struct S { int f() { return «n»; } int n; };"),
    (None, "const int n = 1; struct S { int n; int f(); }; int S::f() { return «n»; }"),
    (
        None,
        "const int n = 1; struct B { int n; }; struct D : public B { int f() { return «n»; } };",
    ),
    (1, "const int n = 1; struct S { int n; }; int f() { return «n»; }"),
    (1, "const int n = 1; typedef struct { int n; } S; int f() { return «n»; }"),
    (2, "struct B { static const int n = 2; }; typedef B A; struct D : A {}; int a = «D::n»;"),
    (2, "const int n = 1; namespace a { const int n = 2; int f() { return «n»; } }"),
    (1, "const int n = 1; namespace a { const int n = 2; int f() { return «::n»; } }"),
    (1, "const int n = 1; namespace a { int f() { return «n»; } const int n = 2; }"),
    (2, "namespace a { const int n = 2; } namespace a { int f() { return «n»; } }"),
    (2, "namespace a { const int n = 2; int f(); } int a::f() { return «n»; }"),
    (2, "namespace a::b { const int n = 2; } namespace c = a::b; int x = «c::n»;"),
    (2, "namespace a { inline namespace v1 { const int n = 2; } } int x = «a::n»;"),
    (2, "namespace { const int n = 2; } int x = «n»;"),
    (None, "namespace a { const int n = 2; } int x = «n»;"),
    (2, "namespace a { const int n = 2; } using namespace a; int x = «n»;"),
    (2, "namespace a { const int n = 2; } void f() { using namespace a; g(«n»); }"),
    (None, "namespace a { const int n = 2; } void f() { { using namespace a; } g(«n»); }"),
    (2, "const int n = 1; namespace a { const int n = 2; } void f() { using a::n; g(«n»); }"),
    (3, "enum { a = 2, n }; int x = «n»;"),
    (1, "const int n = 1; enum class E { a = 2, n }; int x = «n»;"),
    (3, "enum class E : int { a = 2, n }; int x = (int)«E::n»;"),
    # What is no constant expression
    (None, "int g() { return 2; } const int n = g(); int x = «n»;"),
    (2, "constexpr int g() { return 2; } const int n = g(); int x = «n»;"),
    (None, "const float n = 1; int x = «n»;"),
    (0xFFFFFFFF, "const unsigned n = ~0u; int x = «n»;"),
    # The preprocessor
    (None, "#ifdef A\nconst int n = 1;\n#else\nconst int n = 2;\n#endif\nint x = «n»;"),
    (2, "#ifdef A\nconst int n = 1;\n#else\nconst int n = 2;\nint x = «n»;\n#endif"),
    (2, "#if 0\nconst int n = 1;\n#endif\nconst int n = 2; int x = «n»;"),
    (None, "const int n = 1; void f() {\n#ifdef A\nint n;\n#endif\ng(«n»); }"),
    (1, "#define N 1\nint x = «N»;\n#undef N\n#define N 2\n"),
    (2, "#define N 1\n#undef N\n#define N 2\nint x = «N»;"),
    (3, "#define N 1\n#undef N\nconst int N = 3; int x = «N»;"),
    (1, "const int n = 1;\n#define M «n»\nint x = M;"),
    (None, "const int n = 1;\n#define M(n) «n»\n"),
    (2, "const int n = 1;\n#define M { const int n = 2; g(«n»); }\n"),
    (None, "const int n = 1;\n#define M «n»\nint f(int n) { return M; }"),
    (2, "const int n = 1;\n#define M «n»\nint f() { const int n = 2; return M; }"),
]


@pytest.mark.parametrize(("value", "text"), VALUES)
def test_value(value, text):
    semantic, span = marked(text)
    assert semantic.value_of(span) == value


OWN = [
    "void f() { int cudaFree = 1; g(«cudaFree»); }",
    "void f() { int «cudaFree»(1); }",
    "void f() { dim3 gridDim(2); g(«gridDim».x); }",
    "void f(int a, int cudaFree) { g(«cudaFree»); }",
    "void f() { for (auto& cudaFree : v) g(«cudaFree»); }",
    "void f() { g([](int cudaFree) { return «cudaFree»; }); }",
    "template <int cudaFree> int f() { return «cudaFree»; }",
    "template <class cudaError> struct S { «cudaError» e; };",
    "void f() { struct cudaError {}; «cudaError» e; }",
    "struct S { int f() { return «cudaFree»; } int cudaFree; };",
    "struct S { int cudaFree; S() : «cudaFree»(0) {} };",
    "struct S { int (*«cudaFree»)(void*); };",
    "struct S { cudaError_t (CUDAAPI *cudaFree)(void*); void f() { «cudaFree»(0); } };",
    "struct B { void cudaFree(); }; struct D : B { void f(); }; void D::f() { «cudaFree»(); }",
    "struct S { void cudaFree(); }; void S::«cudaFree»() {}",
    "namespace a { void cudaFree(); } void f() { a::«cudaFree»(); }",
    "namespace a { int cudaFree; } using a::«cudaFree»;",
    "namespace a { int cudaFree; } void f() { using namespace a; g(«cudaFree»); }",
    "enum class E { cudaSuccess }; E e = E::«cudaSuccess»;",
    "enum class E { «cudaSuccess» };",
    "#define cudaFree mine\nvoid f() { «cudaFree»(0); }",
    "#define CHECK(x) { cudaError_t cudaError = x; g(«cudaError»); }\n",
    "#define FAILED («cudaError» != 0)\nbool f(int cudaError) { return FAILED; }",
]
TOOLKITS = [
    "void f() { { int cudaFree; } «cudaFree»(0); }",
    "void f() { «cudaFree»(0); int cudaFree; }",
    "void f(int cudaFree) {} void g() { «cudaFree»(0); }",
    "void f(int cudaFree) { ::«cudaFree»(0); }",
    "void f() { for (int cudaFree = 0;;) g(); «cudaFree»(0); }",
    "void f() { if (int cudaFree = g()) h(); else h(); «cudaFree»(0); }",
    "void f() { g([](int cudaFree) {}); «cudaFree»(0); }",
    "void f() { { enum { cudaSuccess }; } g(«cudaSuccess»); }",
    "void f() { { struct cudaError {}; } «cudaError» e; }",
    "template <int cudaFree> void f(); void g() { «cudaFree»(0); }",
    "void f(«curandState»* curandState) {}",
    "void f() { «cudaError» cudaError = g(); }",
    "struct S { «curandState»* curandState; };",
    "void f(int cudaExtent) { struct «cudaExtent» e; }",
    "struct S { int cudaFree; }; void f() { «cudaFree»(0); }",
    "typedef struct { int cudaFree; } S; void f() { «cudaFree»(0); }",
    "struct S { struct cudaError {}; }; «cudaError» e;",
    "namespace a { int cudaFree; } void f() { «cudaFree»(0); }",
    "namespace a { typedef int cudaError; } namespace b { «cudaError» e; }",
    "namespace a { void f() { «cudaFree»(0); } int cudaFree; }",
    "namespace a { int cudaFree; } void f() { using namespace a; } void g() { «cudaFree»(0); }",
    "namespace a { using ::«cudaFree»; }",
    "enum class E { cudaSuccess }; int e = «cudaSuccess»;",
    "void mine(void* p) { «cudaFree»(p); }\n#define cudaFree mine\n",
    "#define cudaFree mine\n#undef cudaFree\nvoid f() { «cudaFree»(0); }",
    "#define RELEASE «cudaFree»(0)\nvoid f(int cudaFree) {} void g() { RELEASE; }",
    "#if 0\nint cudaFree;\n#endif\nvoid f() { «cudaFree»(0); }",
    # These only look like declarations.
    "void f() { TRY «cudaFree»(p); }",
    "void f() { extern cudaError_t «cudaFree»(void*); }",
    "void f() { unsigned a[] = {flags & «cudaHostAllocMapped», 0}; }",
    "void f() { if (flags & «cudaHostAllocMapped») g(); }",
    "void f() { for (; flags & «cudaHostAllocMapped»;) g(); }",
    "void f() { a and «cudaFree»(p); }",
    "void f(const Ray, float*, «cudaTextureObject_t»);",
    "void f(enum «cudaMemcpyKind»);",
    "«cudaFree»(p);",
    "typedef struct CUstream_st* cudaStream_t; «cudaStream_t» s;",
]


@pytest.mark.parametrize("text", OWN + TOOLKITS)
def test_whose_name(text):
    semantic, span = marked(text)
    assert semantic.is_own(semantic.source.code_of(span), span) == (text in OWN)


def test_a_header_and_its_includer_see_each_others_declarations():
    text = '#include "a.h"\nnamespace lib { int f() { return «n + m»; } }'
    others = {
        "a.h": "namespace lib { const int n = 2; }",
        "other.cu": 'const int m = 5;\n#include "main.cu"',
        "unrelated.cu": "const int n = 7, m = 7;",
    }
    semantic, span = marked(text, others)
    assert semantic.value_of(span) == 7
