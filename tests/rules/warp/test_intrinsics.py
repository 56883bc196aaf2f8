import pytest

from tests.helpers import port, porter

DUAL = "#ifdef __HIP_PLATFORM_AMD__\n#define WARP_SIZE {}\n#else\n#define WARP_SIZE 32\n#endif\n"
SUM = """__device__ int sum(int v) {
  for (int d = WARP_SIZE / 2; d; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  __syncwarp();
  return v / warpSize;
}
int lanes(cudaDeviceProp p) { return p.warpSize; }
"""


@pytest.mark.parametrize(
    "code",
    [
        "__device__ int f(int warpSize) { return warpSize; }",
        "__device__ int f() { const int warpSize = 16; return 64 / warpSize; }",
        "__device__ int f() { int a = 1, warpSize = 8; return a + warpSize; }",
        "__device__ int f(const int& warpSize) { return warpSize; }",
        "template <int warpSize> __device__ int f() { return warpSize; }",
        "template <class T, unsigned warpSize> struct S { __device__ int f() { return warpSize; } };",
        "struct S { int warpSize; S() : warpSize(4) {} __device__ int f() { return warpSize; } };",
        "struct S { int warpSize; };\nint f(S* s, S t) { return s->warpSize + t.warpSize; }",
        "#define LANES(warpSize) (2 * warpSize)",
        "struct W { __device__ int __shfl(int v); };\n__device__ int f(W w) { return w.__shfl(1); }",
        "void f(hipDeviceProp_t& p) { p.warpSize = 1; g(&p.warpSize); }",
    ],
)
def test_the_projects_own_names_stay(code):
    assert code in port(f"{code}\n__global__ void k() {{ __syncwarp(); }}\n").text


def test_the_builtin_returns_where_a_local_name_ends():
    text = (
        "__device__ int f(int n) { if (n) { int warpSize = 4; n *= warpSize; } return warpSize; }"
    )
    assert text.replace("return warpSize", "return porter::warp_size") in port(text).text


def test_a_header_that_looks_like_plain_cpp_is_ported_with_its_includer():
    files = port({"main.cu": '#include "lanes.h"\n', "lanes.h": "#define LANES warpSize\n"}).files
    assert "#define LANES porter::warp_size" in files["lanes.h"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("n / p.warpSize", "n / porter::warp_size"),
        ("(int)all[n]->device.warpSize", "(int)porter::warp_size"),
        ("(*q).warpSize", "porter::warp_size"),
        ("current(n)->warpSize", "((void)current(n), porter::warp_size)"),
        (
            "cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0)",
            "porter::device_attribute(&n, hipDeviceAttributeWarpSize, 0)",
        ),
        (
            "cuDeviceGetAttribute(&n, CU_DEVICE_ATTRIBUTE_WARP_SIZE, d)",
            "porter::device_attribute(&n, hipDeviceAttributeWarpSize, d)",
        ),
        (
            "cudaDeviceGetAttribute(&n, cudaDevAttrClockRate, 0)",
            "hipDeviceGetAttribute(&n, hipDeviceAttributeClockRate, 0)",
        ),
    ],
)
def test_host_code_gets_the_kernels_warp_size(before, after):
    assert (
        f"return {after};" in port(f"int f(cudaDeviceProp p, int n) {{ return {before}; }}\n").text
    )


def test_properties_are_told_from_a_class_with_the_same_member():
    text = "struct S { int warpSize; };\nvoid f(S& s, const cudaDeviceProp& p) {\ns.warpSize = p.warpSize + s.warpSize;\nauto x = g(); h(x.warpSize); }\n"
    ported = port(text)
    assert "s.warpSize = porter::warp_size + s.warpSize;" in ported.text
    assert ported.lines("warp-size-unported") == [4]


def test_a_query_that_porter_cannot_see_is_a_warning():
    assert "warp-size-unported" in port("int f() { return query(cudaDevAttrWarpSize); }\n").codes(
        "warning"
    )


def test_c_gets_a_plain_number():
    ported = port({"a.c": "int f(struct cudaDeviceProp* p) { return p->warpSize; }\n"})
    assert "return 32;" in ported.text
    assert "porter_support/warp.h" not in ported.text


@pytest.mark.parametrize(
    "condition", ["#if CUDART_VERSION < 9000", "#ifndef __shfl_sync", "#ifdef OLD_GPU"]
)
def test_a_stand_in_for_old_toolkits_stays_and_its_uses_are_ported(condition):
    text = port(
        f"{condition}\n#define __shfl_sync(m, v, l) __shfl(v, l)\n#endif\n__device__ int f(int v) {{ return __shfl_sync(~0u, v, 0); }}\n"
    ).text
    assert "#define __shfl_sync(m, v, l) " in text
    assert "return porter::shfl_sync(~0u, v, 0)" in text
    assert "porter::" not in text.partition("#if")[2].partition("\n")[0]


def test_a_macro_that_always_replaces_an_intrinsic_keeps_its_uses():
    text = port(
        "#define __any(p) __any_sync(~0u, p)\n__device__ int f(int v) { return __any(v); }\n"
    ).text
    assert "#define __any(p) porter::any_sync(~0u, p)" in text
    assert "return __any(v)" in text


def test_code_that_follows_the_wavefront_on_amd_stays_consistent():
    ported = port(DUAL.format(64) + SUM)
    assert "v += __shfl_down(v, d);\n  porter::syncwarp();\n  return v / warpSize;" in ported.text
    assert "return p.warpSize" in ported.text
    assert ported.codes("warning") == ["warp-size-conflict"]


def test_an_amd_branch_that_says_32_is_no_conflict():
    ported = port(DUAL.format(32) + SUM)
    assert "porter::shfl_down_sync(0xffffffff, v, d)" in ported.text
    assert "warp-size-conflict" not in ported.codes()


def test_pasted_support_code_is_left_alone_by_a_second_port():
    first = porter("port", "-", "-o", "-", stdin="#define WARP_SIZE 32\n" + SUM)
    second = porter("port", "-", "-o", "-", stdin=first.stdout)
    assert "namespace porter" in first.stdout
    assert second.stdout == first.stdout
    assert "warning:" not in second.stderr


def test_a_macro_of_the_projects_does_not_replace_a_ported_name():
    macros = "#define warp_size 16\n#define shfl(v) __shfl(v, 0)\n"
    text = port(macros + "__device__ int f(int v) { return __shfl(v, warpSize - 1); }\n").text
    assert "return (porter::shfl)(v, 32 - 1);" in text


def test_a_pasted_intrinsic_is_a_warning():
    text = "#define SHIFT(way, v) __shfl_##way(v, 1)\n__global__ void k() {}\n"
    assert port(text).codes("warning") == ["warp-size-unported"]
