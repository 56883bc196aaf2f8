"""Ports that are right only if a name is read by C++'s rules of scope, and through its aliases."""

import pytest

from tests.helpers import port


def test_a_short_list_is_filled_through_a_chain_of_aliases():
    text = port("typedef float4 A; typedef A B;\nA a{1.f}; B b{1.f};\n").text
    assert "A a{1.f, 0, 0, 0}; B b{1.f, 0, 0, 0};" in text


def test_a_parameter_hides_a_full_mask():
    text = port(
        "#ifdef __HIP_PLATFORM_AMD__\n#define WARP_SIZE 64\n#else\n#define WARP_SIZE 32\n#endif\n"
        "const unsigned mask = 0xffffffff;\n"
        "__device__ int some(unsigned mask, int v) { return __ballot_sync(mask, v); }\n"
        "__device__ int every(int w) { return __ballot_sync(mask, w); }\n"
    ).text
    assert "__ballot_sync(mask, v)" in text
    assert "__ballot(w)" in text


def test_a_variable_of_a_closed_block_says_nothing_about_the_outer_one():
    text = port("struct P { float a, b; };\nvoid f() { P v; { float4 v; } v = {1}; }\n").text
    assert "v = {1};" in text


@pytest.mark.parametrize(
    "code",
    [
        "typedef CUdeviceptr D; D f(D p) { return p + 4; }",
        "CUdeviceptr f(CUdeviceptr q) { auto p = q; return p + 4; }",
    ],
)
def test_a_device_address_is_known_through_aliases_and_auto(code):
    assert "static_cast<char*>(p) + 4" in port(f"#include <cuda.h>\n{code}\n").text


def test_a_parameter_hides_a_constant_so_the_list_narrows():
    assert "language.h" in port("const int n = 4;\nvoid f(int n) { dim3 g{n, 1}; }\n").text


def test_a_local_ends_with_its_block():
    text = port("void f(void* p) { { int cudaFree = 3; } cudaFree(p); }\n").text
    assert "{ int cudaFree = 3; } hipFree(p);" in text


@pytest.mark.parametrize(
    ("declared", "is_plain"),
    [("{ long p = 0; } Pointer p;", False), ("{ int* p; } Address p;", True)],
)
def test_an_output_of_ptx_is_set_as_its_own_type_needs(declared, is_plain):
    text = port(
        "typedef int* Pointer; typedef unsigned long long Address;\n"
        f'__global__ void k() {{ {declared} asm("mov.u64 %0, 8;" : "=l"(p)); }}\n'
    ).text
    assert (" p = 8ull " if is_plain else "porter::ptx_set(p, 8ull)") in text
