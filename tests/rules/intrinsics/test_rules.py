import re

import pytest

from tests.helpers import port

FP16 = "#include <cuda_fp16.h>\n"


def supplied(ported):
    return "".join(text for name, text in ported.files.items() if "porter_support" in name)


@pytest.mark.parametrize(
    ("code", "overload"),
    [
        (FP16 + "__global__ void k(half* p) { atomicAdd(&p[1], p[0]); }", "atomicAdd(__half*"),
        (FP16 + "__global__ void k(void* p) { atomicAdd((half2*)p, {}); }", "atomicAdd(__half2*"),
        ("__half h;\ntemplate <class T> __device__ void f(T* p) { atomicAdd(p, *p); }", "(__half*"),
        ("typedef nv_bfloat16 X;\n__global__ void k(X* p) { atomicAdd(p, *p); }", "(__hip_bfloat16*"),
        ("__half h;\n#define ADD(p, v) atomicAdd_block(p, v)\n", "atomicAdd(__half*"),
        ("__global__ void k(float4* __restrict__ p) { atomicAdd(p + 1, *p); }", "(float4*"),
        ("__global__ void k(long long int* p) { atomicOr(p, 1); }", "atomicOr(long long*"),
        ("__global__ void k(unsigned short* p) { atomicCAS(p, 0, 1); }", "(unsigned short*"),
        ("__device__ int f(uint64_t x) { return __ffsll(x); }", "__ffsll(T"),
        ("__device__ int f(int x) { return umin(x, 3); }", "umin(unsigned"),
    ],
)  # fmt: skip
def test_a_missing_overload_is_supplied(code, overload):
    assert overload in supplied(port(code))


@pytest.mark.parametrize(
    "code",
    [
        "__global__ void k(float* p) { atomicAdd(p, 1); }",
        FP16 + "__global__ void k(half* h, float* __restrict__ p) { atomicAdd(&p[i], h[0]); }",
        FP16 + "__global__ void k(half* h) { __shared__ int n[2]; atomicAdd(n + 1, 1); }",
        "__global__ void k(S* s) { int half = 2; atomicAdd(&s->sum, half); }",
        "__global__ void k(float4* p) { atomicAdd(&p[0].x, 1); }",
        "__global__ void k(unsigned long long* p) { atomicOr(p, __ffsll(*p)); }",
        "__device__ int f(S s, size_t n) { return __ffs(s.mask); }",
        "__device__ float f() { float umax = 1, umin = 0; return umax - umin; }",
        "int umin(int a, int b) { return a; }\nint main() { return umin(1, 2); }",
        "int main() { double s, c; sincos(1.f, &s, &c); float x; }",
    ],
)
def test_nothing_is_supplied_where_hip_has_the_function(code):
    assert supplied(port(code)) == ""


def test_a_header_template_gets_the_overload_that_its_user_needs():
    header = "template <class T> __device__ void add(T* p) { atomicAdd(p, *p); }\n"
    ported = port({"a.cuh": header, "main.cu": f'{FP16}#include "a.cuh"\nhalf* p;\n'})
    assert "porter_support/atomics.h" in ported.text


def test_the_projects_own_overload_keeps_its_name_and_its_calls():
    own = "__device__ Cell __ldcs(const Cell* p) { return {__ldcs(&p->value)}; }\n"
    ported = port(own)
    assert own in ported.text
    assert "auto __ldcs(A... a) -> decltype(porter::ldcs(a...))" in supplied(ported)


@pytest.mark.parametrize(
    "code",
    [
        "#define __ldcs(p) (*(p))\n__device__ int f(int* p) { return __ldcs(p); }\n",
        "__device__ int float_as_int(float x) { return x; }\nint y = float_as_int(1);\n",
        "__device__ int f(S s) { return s.__vadd4(1, 2); }\n",
    ],
)
def test_the_projects_own_names_stay(code):
    assert code in port(f"#include <cuda_runtime.h>\n{code}").text


def test_a_fallback_for_old_gpus_gives_way_to_the_supplied_function():
    fallback = "#if __CUDA_ARCH__ < 610\n#define __dp4a(a, b, c) slow(a, b, c)\n#endif\n"
    ported = port(fallback + "__device__ int f(int a) { return __dp4a(a, a, 0); }\n")
    assert "#if 0 " in ported.text
    assert "return porter::dp4a(a, a, 0);" in ported.text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("__global__ void k(const __grid_constant__ S s);", "__global__ void k(const S s);"),
        ("#define PARAM const __grid_constant__\n", "#define PARAM const\n"),
        ("#ifndef __grid_constant__\n#define __grid_constant__\n#endif\nint a;", None),
        ("float d = 32 - 2 * __popc(x);", "float d = 32 - 2 * (int)__popc(x);"),
        ("return max(__popcll(x), 1);", "return max((int)__popcll(x), 1);"),
        ("size_t i = __umul24(x, y);", "size_t i = (unsigned)__umul24(x, y);"),
        ("int d = 32 - 2 * __popc(x);", None),
        ("n += __popc(s->x);", None),
        ("int i = __umul24(blockIdx.x, blockDim.x) + threadIdx.x;", None),
    ],
)
def test_edits(before, after):
    assert (after or before) in port(before).text


@pytest.mark.parametrize(
    ("code", "clashes"),
    [
        ("__device__ double atomicMin(double* p, double v) { return v; }", True),
        ("typedef float real;\n__device__ real atomicMax(real* p, real v);", True),
        ("__device__ Cell atomicMax(Cell* p, Cell v) { return v; }", False),
        ("template <class T> __device__ T atomicMax(float* p, T v) { return v; }", False),
        ("namespace own { __device__ float atomicMax(float* p, float v) { return v; } }", False),
        ("#if __CUDA_ARCH__ < 600\n__device__ double atomicAdd(double*, double) {}\n#endif", False),
    ],
)
def test_an_own_atomic_that_hip_also_has_is_preferred(code, clashes):
    assert ("enable_if" in port(code).text) == clashes


@pytest.mark.parametrize(
    ("type_", "test", "piece"),
    [
        ("__nv_bfloat162", "a < p[0]", "COMPARE_BFLOAT162"),
        ("half2", "p[1] != a", "COMPARE_HALF2"),
        ("__half", "g() >= a", "COMPARE_HALF"),
        ("__nv_bfloat162", "a.x < p[0].x || p < p + 1 || a == p[0]", None),
        ("__half", "a < p[0] || a != p[0] || p <= p + 1", None),
    ],
)
def test_comparisons_that_hip_answers_otherwise_get_operators(type_, test, piece):
    ported = port(f"__device__ bool f({type_} a, const {type_}* p) {{ return {test}; }}\n")
    assert test in ported.text
    headers = "".join(ported.files.values())
    assert re.findall(r"#define PORTER_\w+_(COMPARE\w+)", headers) == [piece] * bool(piece)


def test_bessel_functions_are_warned_of_only_in_device_code():
    text = "__device__ double f(double x) { return jn(5, x); }\ndouble g() { return jn(5, 1); }\n"
    assert port(text).lines("api-differs") == [1]


def test_what_cannot_be_supplied_is_an_error_with_advice():
    (finding,) = port("__global__ void k() { __cluster_barrier_wait(); }").findings
    assert finding.severity == "error"
    assert "clusters" in finding.message


@pytest.mark.parametrize(("type", "codes"), [("__nv_bfloat16", ["api-differs"]), ("__half", [])])
def test_a_fused_multiply_add_differs_on_bfloat16_alone(type, codes):
    text = f"""#include <cuda_bf16.h>
__device__ __nv_bfloat16 other;
__global__ void k({type}* p) {{ p[0] = __hfma(p[1], p[2], p[3]); }}
"""
    assert port(text).codes() == codes
