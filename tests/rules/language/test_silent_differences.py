"""Declarations that mean something else to clang, and compile all the same."""

import pytest

from tests.helpers import port

TABLE = "__device__ const int table[] = {3, 5};\n"
PRODUCT = "{ return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }\n"


@pytest.mark.parametrize(
    "use",
    [
        "int f(int i) { return table[i]; }",
        "#define AT(i) table[i]\nint f(int i) { return AT(i); }",
        "template <class T> __host__ __device__ T f(int i) { return table[i]; }",
        "const int* const first = table;",
    ],
)
def test_a_constant_that_the_host_reads_loses_its_qualifier(use):
    assert "\nconst int table[]" in port(TABLE + use).text


@pytest.mark.parametrize(
    "text",
    [
        TABLE + "__device__ int f(int i) { return table[i]; }",
        TABLE + "int f() { return sizeof(table); }",
        TABLE + "int f(int* table) { return table[0]; }",
        "__constant__ const int n = 4;\nint f() { return n + 1; }",
        "__constant__ int table[] = {3, 5};\nint f(int i) { return table[i]; }",
    ],
)
def test_other_device_variables_stay(text):
    ported = port(text)
    assert text in ported.text and not ported.findings


@pytest.mark.parametrize(
    "text",
    [
        TABLE + "int f(int* p) { cudaMemcpyFromSymbol(p, table, 4); return table[1]; }",
        "#define CONSTANT __constant__\nCONSTANT const int table[] = {3};\nint f(int i) { return table[i]; }",
        "#define TABLE __constant__ const\nTABLE int table[] = {3};\nint f(int i) { return table[i]; }",
    ],
)
def test_a_constant_that_must_keep_its_qualifier_is_reported(text):
    assert port(text).codes() == ["host-reads-device-constant"]


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("typedef __half_raw Raw; Raw r{bits};", "Raw r{.x = bits};"),
        ("__half_raw r; r = {bits};", "r = {.x = bits};"),
        ("half h = __half_raw{(unsigned short)(bits | 1)};", "{.x = (unsigned short)(bits | 1)}"),
        ("struct S { int n; __half_raw r; } s = {1, {bits}};", "{1, {.x = bits}}"),
        ("__half2_raw t[] = {bits, 1};", "{{.x = {.x = bits}, .y = {.x = 1}}}"),
        ("__half_raw a{}, b{a}, c{.x = bits};", "a{}, b{a}, c{.x = bits};"),
        ("__half_raw a{__float2half(1)};", "a{__float2half(1)};"),
    ],
)
def test_lists_for_raw_halves_give_bits(code, wanted):
    assert wanted in port(f"#include <cuda_fp16.h>\nvoid f(unsigned short bits) {{ {code} }}").text


def test_an_operator_template_serves_the_vectors_that_it_can():
    template = f"template <class C> __device__ C operator*(C a, C b) {PRODUCT}"
    text = port(f"{template}cuComplex z; double2 w; float4 v;").text
    assert text.count("PORTER_OWN_OPERATOR(") == 2 and "(*, const float2, float2)" in text
    plain = f"__device__ float2 operator*(float2 a, float2 b) {PRODUCT}"
    assert "PORTER_OWN_OPERATOR" not in port(template + plain).text
    assert "PORTER_OWN_OPERATOR" not in port(template.replace(".x", ".re") + "float2 z;").text


def test_a_mixed_operator_template_is_reported_unless_it_is_elementwise():
    text = "float2 z;\ntemplate <class C> C operator+(C a, float s) { return {a.x + s, a.y}; }"
    assert port(text).lines("vector-operator") == [2]
    assert port(text.replace("a.y", "a.y + s")).codes() == []


@pytest.mark.parametrize(
    "use",
    [
        "void g(float4* p) { f(p); }",
        "void g() { f<float4>(0); }",
        "void g(float4* p) { f<<<1, 64>>>(p); }",
        "template <class U> void h(U* p) { f(p); }\nvoid g(float4* p) { h(p); }",
    ],
)
def test_a_short_list_for_a_templates_vector_sets_one_element(use):
    template = "template <class T> __global__ void f(T* p) { T v{1}; *p = v; }\n"
    assert "T v{porter::leading<T>::of(1)};" in port(template + use).text
    assert "T v{1};" in port(template + use.replace("float4", "float") + "float4 other;").text


def test_a_short_list_for_an_outside_type_is_reported_if_it_is_used_as_a_vector():
    text = "#include <lib.h>\n__device__ float f() { lib::Vec v{1}; return v.y; }"
    assert port(text).lines("vector-initialiser") == [2]
    assert port(text.replace("v.y", "v.load()")).codes() == []


@pytest.mark.parametrize(
    ("members", "differs"),
    [
        ("int id; double4 p;", True),
        ("double4 p; int id;", True),
        ("float4 a; Wide p[2]; float4 b;", True),
        ("double4 p, v;", False),
        ("double4 p; double m[4];", False),
        ("int id; double4* p;", False),
    ],
)
def test_a_struct_that_a_wide_vector_changes_is_reported(members, differs):
    ported = port(f"typedef longlong4 Wide;\nstruct S {{ {members} }};")
    assert ported.codes() == ["struct-layout"] * differs


@pytest.mark.parametrize(
    ("body", "is_aligned"),
    [
        ("__shared__ int n; extern __shared__ char s[]; use((double*)s);", True),
        ("__shared__ int n; extern __shared__ float s[]; use((double*)&s[2]);", True),
        ("__shared__ int n; extern __shared__ __align__(4) char s[]; use(s);", True),
        ("__shared__ int n; extern __shared__ float s[]; s[0] = n;", False),
        ("__shared__ int n; extern __shared__ float4 s[]; use(s);", False),
        ("extern __shared__ char s[]; use((double*)s);", False),
    ],
)
def test_dynamic_shared_memory_is_aligned_where_that_can_matter(body, is_aligned):
    other = "__global__ void other() { __shared__ int m; }\n"
    assert ("__align__(16)" in port(f"{other}__global__ void k() {{ {body} }}").text) == is_aligned


def test_dynamic_shared_memory_of_a_helper_or_a_macro_is_aligned():
    header = (
        "template <class T> __device__ T* room() { extern __shared__ int s[]; return (T*)s; }\n"
        "#define ROOM(name) extern __shared__ char name[]\n"
    )
    user = '#include "a.h"\n__global__ void k() { __shared__ int n; }\n'
    assert port({"a.h": header, "a.cu": user}).text.count("__align__(16)") == 2


def test_a_function_with_a_votes_own_signature_gives_way_as_under_nvcc():
    text = "__device__ unsigned __ballot(int p) { return p; }\n__device__ int f() { return __ballot(1); }"
    ported = port(text).text
    assert "unsigned own_ballot(int p)" in ported and "porter::ballot(1)" in ported


def test_an_operator_template_that_hands_its_work_on_is_reported():
    text = "float2 z;\ntemplate <class C> C operator*(C a, C b) { return multiply(a, b); }"
    assert port(text).lines("vector-operator") == [2]
    assert port(text.replace("C>", "C, std::enable_if_t<is_matrix<C>>* = 0>")).codes() == []
