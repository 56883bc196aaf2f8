from pathlib import Path

import pytest

from tests.helpers import port, porter, write_tree

TOP = "#include <hip/hip_runtime.h>\n"


def ported(text, **settings):
    return port("#include <cuda_runtime.h>\n" + text, **settings).text.removeprefix(TOP)


def test_port_computes_what_cuda_does(hip_sdk, tmp_path):
    result = port(Path(__file__).with_name("lenient.cu").read_text())
    assert result.codes("error") == []
    run = porter("run", result.write(tmp_path) / "main.cu")
    assert (run.returncode, run.stdout) == (0, "1 1 1 0 3 4 3\n"), run.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#define F(a, b) a##.##b + -##a + g(a,##b)", "#define F(a, b) a.b + -a + g(a,b)"),
        ("#define F(T) v<##T##> T##*", "#define F(T) v<T> T*"),
        ('#define F(x) "a"##x #x##"b"', '#define F(x) "a" x #x"b"'),
        (
            "using v = float4; v a{1}, b = {0};",
            "using v = float4; v a{1, 0, 0, 0}, b = {0, 0, 0, 0};",
        ),
        ("void f(int2* p) { p[1] = {7}; }", "void f(int2* p) { p[1] = {7, 0}; }"),
        ("struct S { int2 a; }; S s[2] = {0};", "struct S { int2 a; }; S s[2] = {};"),
        ("void f(int2 v) { auto& [a, b] = v; }", "void f(int2 v) { auto &a = v.x, &b = v.y; }"),
        ("void f(uint3 u) { dim3 d = u; }", "void f(uint3 u) { dim3 d = dim3(u.x, u.y, u.z); }"),
        (
            "template <class cudaDataType> void f(cudaDataType); cudaDataType t;",
            "template <class cudaDataType> void f(cudaDataType); hipDataType t;",
        ),
        (
            "template <class T> __device__ T f(T); template <> int f<int>(int);",
            "template <class T> __device__ T f(T); template <> __device__ int f<int>(int);",
        ),
        (
            "template <int N> __device__ void k() {} template void k<1>();",
            "template <int N> __device__ void k() {} template __device__ void k<1>();",
        ),
        ("void f(float* p) { float2 v{p[0]}; }", "void f(float* p) { float2 v{p[0], 0}; }"),
        ("curandStateXORWOW_t* s;", "hiprandState_t* s;"),
        ("auto a = {x * y, cudaSuccess, 1};", "auto a = {x * y, hipSuccess, 1};"),
    ],
)
def test_rewritten(text, expected):
    assert ported(text + "\n") == expected + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "#define F(op, a) a op##= 1\nvoid f(int a) { F(+, a); }",
        "#define F(op) op##=\n#define G(op) F(op)",
        '#define F(n, s) n##.0f + 1.##n + L##s + L###n\nauto a = F(2, "s");',
        "#define F(format, rest...) g(format, ##rest)",
        "#ifdef A\ntypedef float2 v;\n#else\ntypedef float v;\n#endif\nv a{1};",
        "float2 z; void f(std::vector<int> v) { v = {0}; }",
        "float2 f() { auto g = []() -> int { return {1}; }; return {1, 2}; }",
        "struct S { int2 a; int b; }; int2 v; S s = {v, 1};",
        "struct S { int2 a; S(int); }; S s = {0};",
        "float2 z; void f(std::pair<int, int> p) { auto [a, b] = p; }",
        "int f() { int a = g(1, 2), cudaExtent = 1, *cudaPos; return cudaExtent + *cudaPos; }",
        "__device__ int f() { return __lane_id() + v.any(); }",
        "namespace n { __device__ int __lane_id() { return 0; } }",
        "template <class T> T f(T); template <> int f(int); template float f(float);",
        "template <class T> __device__ T f(T); template <> OUR_DEVICE int f(int);",
        "struct A { void cudaFree(void*); }; struct B : A { void f() { cudaFree(0); } };",
        '#define NAME "cuda_fp16.h"',
    ],
)
def test_left_alone(text):
    assert ported(text + "\n") == text + "\n"


def test_braced_launch_setting_as_a_macro_call():
    assert "(k, dim3(1, 2), 3, 0, 0)" in ported("void f() { k<<<{1, 2}, 3>>>(); }", launch="ggl")


def test_header_is_shielded_only_from_earlier_macros():
    include = "#include <cuComplex.h>\n"
    files = {"a.cu": '#include "types.h"\n' + include, "types.h": "#define real float\n"}
    assert "#undef real\n#include <hip/hip_complex.h>\n#pragma pop" in port(files).text
    assert "pragma" not in ported(include + "#define real float\n")


def test_wide_atomics_are_reported():
    text = """__global__ void k(unsigned __int128* wide, int4* cells, int* narrow) {
      atomicCAS(wide, 0, 1);
      atomicExch((int4*)narrow, cells[1]);
      atomicExch(&cells[0].x, 1); atomicCAS(narrow, 0, 1);
    }"""
    assert port(text).lines("call-differs") == [2, 3]


def test_cuda_guard_in_a_hip_file_is_reported():
    text = "__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= 600\n  *p = 1;\n#endif\n}\n"
    result = port({"k.hip": text})
    assert (result.text, result.lines("arch-guard")) == (text, [2])
    assert port({"k.hip": text.replace("600", "600 || defined(__HIP__)")}).codes() == []


def test_copy_of_one_file_leaves_out_other_ports_support(tmp_path):
    write_tree(tmp_path, {"in/a.cu": "int a;\n", "in/old/porter_support/warp.h": ""})
    porter("port", tmp_path / "in/a.cu", "-o", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.cu"]


def test_generator_states_get_room_without_a_constructor():
    text = port(
        "#include <curand_kernel.h>\n__device__ curandState *more;\n"
        "__device__ curandState pool[8];\n"
        "__global__ void k() { __shared__ curandState a[2], b; }\n"
    ).text
    assert "__device__ hiprandState *more;" in text
    assert "unconstructed<hiprandState[8]> pool_room; static constexpr auto& pool =" in text
    assert "a_room.get(); __shared__ porter::uninitialised<hiprandState> b_room;" in text


def test_masking_a_device_pointers_sum_is_reported():
    text = "void f(CUdeviceptr p, CUdeviceptr q) {\n p = (p + 15) & ~15;\n g((q - p) / 4); }\n"
    assert port(text).lines("device-pointer-arithmetic") == [2]


def test_lone_element_of_unknown_type_is_reported():
    text = "void f(float2* p) {\n float2 a{g(1)};\n float2 b{p[0]}, c{make_float2(1, 2)}; }\n"
    assert port(text).lines("vector-initialiser") == [2]


def test_prefix_pasted_through_an_argument_is_reported():
    text = """#define JOIN(a, b) a##b
    #define API(a, b) JOIN(a, b)
    #define PREFIX cuda
    void f() { JOIN(cuda, Malloc)(0, 0); API(PREFIX, Free)(0); }
    void g() { JOIN(cuda, Helper)(); h(cuda, 1); }"""
    assert port(text).lines("token-pasting") == [3, 4]


def test_launch_in_an_expression_stays_an_expression():
    text = ported("void f() { return k<<<1, 64>>>(x); }", launch="ggl")
    assert "return [&] { hipLaunchKernelGGL(k, 1, 64, 0, 0, x); }();" in text


def test_loading_nvidias_library_is_reported():
    text = 'void f() {\n dlopen("libcuda.so.1", 0);\n dlopen("libmine.so", 0); }\n'
    assert port(text).lines("api-differs") == [2]
