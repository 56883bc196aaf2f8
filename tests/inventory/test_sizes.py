"""Sizes as the JSON report gives them: the right number, or null."""

import subprocess

import pytest

from porter.semantic.layouts import builtin_layouts
from tests.reports.helpers import report


def threads(body, before=""):
    text = f"{before}\n__global__ void k() {{}}\nvoid f(int n) {{\n{body}\n}}\n"
    return [launch["threads"] for launch in report(text)["launches"]]


def shared(body, before=""):
    (kernel,) = report(f"{before}\n__global__ void k(int n) {{\n{body}\n}}\n")["kernels"]
    return kernel["shared_bytes"]


@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        ("", "k<<<1, 96>>>();", 96),
        ("#define M(a) (a + a)\n#undef M\n#define M(a) (a * a)", "k<<<1, M(16)>>>();", 256),
        ("", "enum { S = 3 * sizeof(half) }; k<<<1, S>>>();", 6),
        ("#define BIG 0\n#if BIG\n#define B 96\n#else\n#define B 32\n#endif", "k<<<1, B>>>();", 32),
        ("#define B (1 << 7)", "k<<<n, B / 2>>>();", 64),
        ("#define SQ(x) ((x) * (x))\nconstexpr int T = 4;", "k<<<1, SQ(T + 1)>>>();", 25),
        ("", "k<<<1, dim3(4, 5, 6)>>>();", 120),
        ("", "k<<<1, {4, 5}>>>();", 20),
        ("", "dim3 g(n, 2), b(16, 8); k<<<g, b>>>();", 128),
        ("", "dim3 b{16, 2}; k<<<1, b>>>();", 32),
        ("", "dim3 b = {8, 8, 2}; k<<<1, b>>>();", 128),
        ("", "auto b = dim3(8, 3); const dim3 c(b); k<<<1, c>>>();", 24),
        ("", "dim3 b = 48; k<<<1, b>>>();", 48),
        ("", "dim3 b; k<<<1, b>>>();", 1),
        ("", "dim3 b(32, n); k<<<1, b.x * 2>>>();", 64),
        ("", 'int t = 256; printf("%d", t); dim3 g(n / t, t); k<<<g, t>>>();', 256),
        ("", "unsigned w = 4, t = w * 32; k<<<1, t>>>();", 128),
        ("const int T = 64;", "const int T = 96; k<<<1, T>>>();", 96),
        ("const int T = 64;", "{ const int T = 96; } k<<<1, T>>>();", 64),
        ("const int T = 64;", "for (int T = 0; T < n; T++) { g(); } k<<<1, T>>>();", 64),
        ("const int T = 64;\nvoid other() { const int T = 8; }", "k<<<1, T>>>();", 64),
        ("enum { A = 31, B, C };", "k<<<1, C>>>();", 33),
        (
            "namespace a { const int N = 1; } namespace b { const int N = 2; }",
            "k<<<1, b::N>>>();",
            2,
        ),
        ("struct C { static constexpr int N = 96; };", "k<<<1, C::N>>>();", 96),
        (
            "constexpr int up(int a, int b) { return (a + b - 1) / b * b; }",
            "k<<<1, up(70, 32)>>>();",
            96,
        ),
        ("int half_of(int a);", "int t = 96; half_of(t); k<<<1, t>>>();", 96),
        ("#define CEIL(a, b) (((a) + (b) - 1) / (b))", "int t = 96; k<<<CEIL(n, t), t>>>();", 96),
        ("", "k<<<1, std::min(1024, 3 * 32)>>>();", 96),
        ("", "k<<<1, 512 / sizeof(float4)>>>();", 32),
        ("", "hipLaunchKernelGGL(k, dim3(1), dim3(8, 8), 0, 0);", 64),
        ("", "cudaLaunchKernel((void*)k, 1, 96, nullptr, 0, 0);", 96),
        ("", "#if 0\nint t = 1;\n#else\nint t = 2;\n#endif\nk<<<1, t>>>();", 2),
    ],
)
def test_threads(before, body, expected):
    assert threads(body, before) == [expected]


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", "k<<<1, n>>>();"),
        ("#if X\n#define M(a) (a + a)\n#else\n#define M(a) (a * a)\n#endif", "k<<<1, M(16)>>>();"),
        ("#define B 96\n#if B > 64\n#undef B\n#define B 64\n#endif", "k<<<1, B>>>();"),
        ("#if BIG\n#define B 96\n#else\n#define B 32\n#endif", "k<<<1, B>>>();"),
        ("const int n = 64;", "k<<<1, n>>>();"),
        ("const int T = 64;", "int T = n; k<<<1, T>>>();"),
        ("const int T = 64;", "for (int T = 1; T < n; T *= 2) k<<<1, T>>>();"),
        ("const int T = 64;", "for (int T : sizes) { k<<<1, T>>>(); }"),
        ("const int T = 64;", "auto g = [&](int T) { k<<<1, T>>>(); };"),
        ("const int T = 64;", "auto [G, T] = shape(); k<<<G, T>>>();"),
        ("", "int t = 64; if (n) t = 128; k<<<1, t>>>();"),
        ("", "int t = 64; while (n--) { k<<<1, t>>>(); t <<= 1; }"),
        ("", "int t = 64; ++t; k<<<1, t>>>();"),
        ("", "int t = 64; cudaOccupancyMaxPotentialBlockSize(&n, &t, k); k<<<1, t>>>();"),
        ("", "int t = 64; std::cin >> t; k<<<1, t>>>();"),
        ("", "int t = 64; int& r = t; r = n; k<<<1, t>>>();"),
        ("", "int t = 64; std::swap(t, n); k<<<1, t>>>();"),
        ("void tune(int n, int& t);", "int t = 64; tune(n, t); k<<<1, t>>>();"),
        ("#define GROW(x) x *= 2", "int t = 64; GROW(t); k<<<1, t>>>();"),
        ("#define GROW t *= 2", "int t = 64; GROW; k<<<1, t>>>();"),
        ("", "dim3 b(32); b.y = n; k<<<1, b>>>();"),
        ("", "dim3 b(32, n); k<<<1, b>>>();"),
        ("int global = 64;", "k<<<1, global>>>();"),
        ("#ifdef A\n#define B 64\n#else\n#define B 96\n#endif", "k<<<1, B>>>();"),
        ("", "#ifdef A\nint t = 1;\n#else\nint t = 2;\n#endif\nk<<<1, t>>>();"),
        ("const int B = 64;\n#define RUN(B) k<<<1, B>>>()", "RUN(n);"),
        ("const int t = 64;\n#define RUN k<<<1, t>>>()", "int t = n; RUN;"),
        ("const int B = 64;\ntemplate <int B> void g() { k<<<1, B>>>(); }", ""),
        ("const int B = 64;\nstruct S { int B; void g(); };\nvoid S::g() { k<<<1, B>>>(); }", ""),
        ("const float T = 5;", "k<<<1, T / 2 * 2>>>();"),
        ("", "unsigned char t = 300; k<<<1, t>>>();"),
        ("const int A = B; const int B = A;", "k<<<1, A>>>();"),
        ("#define A B\n#define B A", "k<<<1, A>>>();"),
        ("", "k<<<1, 1 / 0>>>();"),
        ("", "k<<<1, -64>>>();"),
    ],
)
def test_unknown_threads(before, body):
    assert threads(body, before) == [None]


TYPES = """
#define ROWS 4
typedef unsigned char byte_t;
using Row = float[8];
struct Padded { char a; double b; short c; };
typedef struct { float x, y, z; int* next; } Node;
struct __align__(32) Wide { float v[3]; };
union Either { char text[13]; int number; };
struct Methods {
 public:
  static const int N = 3;
  using Item = short;
  __device__ Item at(int i) const { return items[i]; }
  __device__ bool operator<(const Methods&) const;
  Item items[N];
  union { int i; double d; };
  struct Inner { char c[3]; } inner;
};
template <typename T, int N = 2> struct Pack { T values[N]; bool full; };
enum class Small : unsigned char { A, B };
"""
SIZES = {
    "float a[32]": 128,
    "float a[ROWS][ROWS + 1]": 80,
    "int a, b[2], *c": 20,
    "volatile unsigned long long a[3]": 24,
    "float3 a[2]": 24,
    "__align__(16) char a[5]": 5,
    "byte_t a[sizeof(double2)]": 16,
    "Row a[2]": 64,
    "Padded a[2]": 48,
    "Node a": 24,
    "Wide a[2]": 64,
    "Either a": 16,
    "Methods a": 24,
    "Pack<double> a": 24,
    "Pack<Padded, ROWS> a": 104,
    "Small a[7]": 7,
    "struct { int n; char c; } a[2]": 16,
}


@pytest.mark.parametrize(("declaration", "expected"), SIZES.items())
def test_shared_bytes(declaration, expected):
    assert shared(f"__shared__ {declaration};", TYPES) == expected


def test_the_compiler_agrees_on_every_size(hip_sdk, tmp_path):
    lines = [
        f"#include <hip/hip_{name}.h>" for name in ("runtime", "fp16", "bf16", "complex", "fp8")
    ]
    lines += ["#include <hipfft/hipfft.h>", TYPES]
    for declaration, size in SIZES.items():
        total = "sizeof a + sizeof b + sizeof c" if "*c" in declaration else "sizeof a"
        lines.append(f"void f{len(lines)}() {{ {declaration}; static_assert({total} == {size}); }}")
    for name, layout in builtin_layouts().items():
        name = name.replace("__nv_", "__hip_").replace("nv_", "__hip_").replace("cu", "hip", 1)
        lines.append(f"static_assert(sizeof({name}) == {layout.size});")
        lines.append(f"static_assert(alignof({name}) == {layout.alignment});")
    (tmp_path / "sizes.hip").write_text("\n".join(lines))
    command = ["hipcc", "--offload-arch=gfx942", "--cuda-host-only", "-fsyntax-only", "-std=c++17"]
    done = subprocess.run([*command, "-w", tmp_path / "sizes.hip"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        ("", "float a[32];", 0),
        ("", "constexpr int N = 8; __shared__ int a[N]; { static __shared__ char b[N]; }", 40),
        ("", "typedef double T; __shared__ T a[2]; __shared__ char b[sizeof(a)];", 32),
        ("__device__ void g() { __shared__ int s[8]; }", "__shared__ int a; g(); g();", 36),
        ("__device__ void g() { __shared__ int s[8]; }\n__device__ void h() { g(); }", "h();", 32),
        ("__device__ void g() { __shared__ int s[8]; }", "", 0),
        ("__shared__ int used[4], unused[9];", "used[0] = 1;", 16),
        ("#define PAD 1", "#if PAD\n__shared__ int a[3];\n#else\n__shared__ int a[2];\n#endif", 12),
        ("__device__ void g() { __shared__ int s[8]; }", "#ifdef G\ng();\n#endif", None),
        ("__device__ int g() { __shared__ int s[8]; }", "int g = 0;", None),
        ("", "extern __shared__ float a[];", None),
        ("", "__shared__ cub::BlockReduce<int, 64>::TempStorage a;", None),
        ("", "__shared__ Unknown a[4];", None),
        ("template <class T>", "__shared__ T a[4];", None),
        ("typedef int T;\ntemplate <class T>", "__shared__ T a[4];", None),
        ("const int N = 4;\ntemplate <int N = 8>", "__shared__ int a[N];", None),
        ("#ifdef D\ntypedef double R;\n#else\ntypedef float R;\n#endif", "__shared__ R a;", None),
        ("struct Bits { int a : 3; int b : 4; };", "__shared__ Bits a;", None),
        ("struct A { int a; }; struct B : A { int b; };", "__shared__ B a;", None),
        ("#pragma pack(1)\nstruct A { char c; int a; };", "__shared__ A a;", None),
        ("struct A { int a; FIELDS(x); };", "__shared__ A a;", None),
        ("struct A { A a; };", "__shared__ A a;", None),
        ("#define TILE(name) __shared__ int name[8]", "TILE(a);", None),
        ("", "#ifdef BIG\n__shared__ int a[3];\n#endif", None),
    ],
)
def test_a_kernels_total(before, body, expected):
    assert shared(body, before) == expected


def test_template_arguments_at_a_launch():
    text = """
    template <typename T, int N = 4> __global__ void k() { __shared__ T a[N][N]; }
    void f() { const int M = 8; k<double, M><<<1, 64, 10>>>(); k<short><<<1, 64>>>(); }
    """
    assert [launch["shared_bytes"] for launch in report(text)["launches"]] == [522, 32]


def test_constants_that_double_at_each_step_are_given_up():
    chain = "".join(f"const long c{i + 1} = c{i} - c{i};\n" for i in range(60))
    assert threads("k<<<1, c60 + 1>>>();", "const long c0 = 1;\n" + chain) == [None]


@pytest.mark.parametrize(
    ("build_file", "text", "expected"),
    [
        ("Makefile", "FLAGS = -DOTHER=1\n", 96),
        ("Makefile", "FLAGS = -DBLOCK=$(BLOCK)\n", None),
        ("src/CMakeLists.txt", "target_compile_definitions(app PRIVATE BLOCK=128)\n", None),
        ("other/Makefile", "FLAGS = -DBLOCK=128\n", 96),
    ],
)
def test_a_default_counts_unless_the_build_sets_it(build_file, text, expected):
    source = "#ifndef BLOCK\n#define BLOCK 96\n#endif\nvoid f() { k<<<1, BLOCK>>>(); }\n"
    assert report({"src/a.cu": source, build_file: text})["launches"][0]["threads"] == expected
