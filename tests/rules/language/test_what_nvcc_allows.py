"""What the rules for nvcc's leniency must leave alone, and their ports with CUDA kept."""

import pytest

from tests.builds.helpers import shell
from tests.helpers import ROOT, port, porter

PROGRAM = ROOT / "golden/language/what-nvcc-allows/input/main.cu"
TOP = "#include <hip/hip_runtime.h>\n"
MACRO = '#define OP(op, x) asm(op " %0, %0, 1;" : "+r"(x))\n'


def test_with_cuda_kept_it_runs_and_gives_the_same_ptx(hip_sdk, nvcc, tmp_path):
    (tmp_path / "main.cu").write_text(PROGRAM.read_text())
    headers = {"NVCC_APPEND_FLAGS": f"-isystem {hip_sdk}/cuda/include"}
    said = porter("port", tmp_path, "--keep-cuda", "--in-place", "--verify", env=headers)
    assert said.returncode == 0 and "unchanged in 1 of 1" in said.stderr, said.stderr
    assert porter("run", tmp_path / "main.cu").returncode == 0


@pytest.mark.parametrize(
    "text",
    [
        "__global__ void k(float* __restrict__ a, float* const __restrict__* b) {}",
        "typedef float* P; __global__ void k(P __restrict__ a, int* b) {}",
        "#define RESTRICT __restrict__\nint* p;",
        "void f(int* a) { std::memset(a, 0, 4); }",
        "__global__ void k(uint3* p) { *p = make_uint3(1, 2, 3); }",
        "int g(int);\ntemplate <class T> struct B { int g(int); };\n"
        "template <class T> struct D : B<T> { __device__ int f() { return g(1); } };",
        "struct B { __device__ int g(); };\n"
        "template <class T> struct D : B { __device__ int f() { return g(); } };",
        "static __constant__ int table[2]; __global__ void k(int* p) { *p = table[0]; }",
        'void f(unsigned b) { asm("fbcx.ps f1, %[b]\\nfcvt.ps.f16 f1, f1" : : [b] "r"(b)); }',
        '#define X86(op, x) asm(op " %0" : "+r"(x))\nvoid f(int x) { X86("incl", x); }',
    ],
)
def test_left_alone(text):
    ported = port(text)
    assert (ported.text.removeprefix(TOP), ported.findings) == (text, [])


def test_a_static_symbol_links_as_relocatable_code_unless_a_build_rules_that_out(hip_sdk, tmp_path):
    text = (
        "static __device__ int count;\n__global__ void k() { count += 1; }\n"
        "int main() { int n; k<<<1, 64>>>(); cudaMemcpyFromSymbol(&n, count, 4); }\n"
    )
    port(text).write(tmp_path)
    shell("hipcc -w -fgpu-rdc --offload-arch=gfx942 main.cu -o main", tmp_path)
    assert (tmp_path / "main").exists()
    built = port({"a.cu": text, "Makefile": "a: a.cu\n\tnvcc a.cu\n"})
    assert "porter_host_uses" not in built.files["a.cu"]


@pytest.mark.parametrize("instruction", ["add.cc.u32", "wgmma.mma_async.b32"])
def test_ptx_from_a_macro_that_cannot_be_ported_is_an_error_at_the_use(instruction):
    ported = port(f'{MACRO}__device__ void f(int x) {{\n  OP("{instruction}", x);\n}}\n')
    assert ported.lines("ptx-untranslated") == [3]


def test_ptx_from_a_headers_macro_is_ported_where_it_is_used():
    files = {"a.cu": '#include "op.h"\n__device__ void f(int& x) { OP("shl.b32", x); }\n'}
    ported = port(files | {"op.h": MACRO})
    assert "asm(" not in ported.text and ported.codes() == ["ptx-translated"]


def test_a_name_behind_a_test_of_nccls_version_is_a_note():
    text = "#include <nccl.h>\n#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 27, 0)\nncclWindow_t w;\n#endif\n"
    assert port(text).codes("error", "warning") == []
    assert port(text.replace("27", "9")).codes("error") == ["no-equivalent"]


def test_a_file_with_its_own_warp_constant_keeps_32_threads():
    text = "#define C10_WARP_SIZE 32\n__device__ int f(int v) { return __shfl_sync(~0u, v, 0); }"
    assert "porter::shfl_sync" in port(text).text


def test_code_that_needed_no_toolkit_needs_none(tmp_path):
    files = {
        "k.cu": '#include "shared.h"\n__global__ void k() {}\n',
        "cpu.cpp": '#include "shared.h"\n',
        "shared.h": "struct float4;\n#ifdef __CUDACC__\n#define SPACE __device__\n#define BOTH __host__ SPACE\n"
        "#else\n#define SPACE\n#define BOTH\n#endif\n"
        "inline BOTH int f(long);\ninline SPACE int f(long n) { int a[] = {n}; return a[0]; }\n",
    }
    ported = port(files)
    assert "__host__\n" in ported.files["shared.h"] and "language.h" in ported.files["shared.h"]
    shell("g++ -w -fpermissive -c cpu.cpp", ported.write(tmp_path))


def test_no_include_goes_into_a_namespace_that_a_macro_opens():
    header = (
        "#define OPEN(n) namespace n {\nOPEN(lib)\nint x;\n#ifdef GPU\ncudaError_t e;\n#endif\n}\n"
    )
    text = port({"a.h": header}).text
    assert text.index("#include") < text.index("OPEN(lib)")


def test_a_projects_own_back_ends_both_stay():
    files = {"a.cu": '#include "gpu.h"\nvoid f() { cudaDeviceSynchronize(); }\n'}
    files["gpu.h"] = (ROOT / "golden/api/own-backends/input/gpu.h").read_text()
    ported = port(files)
    assert (ported.files, ported.codes()) == (files, ["platform-switch"])


def test_the_runtime_comes_before_an_amd_branch_that_starts_with_a_part_of_it():
    header = "#ifdef __HIPCC__\n#include <hip/driver_types.h>\n" + TOP + "#endif\n"
    assert port(
        {"a.cu": '#include "a.h"\n__global__ void k() {}\n', "a.h": header}
    ).text.startswith(TOP)


def test_a_default_in_the_device_pass_is_live_and_serves_both_passes():
    text = "#ifdef __CUDA_ARCH__\n#ifndef FN\n#define FN __device__\n#endif\n#endif\n"
    ported = port(text).text
    assert "not taken" not in ported and "#define FN __host__ __device__\n" in ported


@pytest.mark.parametrize("mode", [(), ("--keep-cuda",)])
def test_the_liberties_build_with_nvcc_and_their_port_runs(mode, hip_sdk, nvcc, tmp_path):
    (tmp_path / "main.cu").write_text(
        (ROOT / "golden/language/liberties/input/main.cu").read_text()
    )
    assert porter("port", tmp_path, "--in-place", *mode).returncode == 0
    ran = porter("run", tmp_path / "main.cu", "--arch", "gfx942,gfx1100")
    assert ran.returncode == 0, ran.stderr
    if mode:
        shell("nvcc -c main.cu", tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "struct V { __device__ V(int) {} };\n__global__ void k() { V v(1); }\nvoid f(V* p, V& q) {}",
        "struct V { __device__ V(int) {} };\nvoid f() { auto g = [] __device__() { V v(1); }; }",
        "struct V { __device__ V(int) {}\nV(long) {} };\nvoid f() { V v(1L); }",
        "int h();\ninline __host__ __device__ int f() { return h(); }",
        "constexpr int h() { return 1; }\n__host__ __device__ int f() { return h(); }",
        "int h();\n__host__ __device__ int f() {\n#ifdef DEBUG\nh();\n#endif\nreturn 0; }",
        "__global__ void k(int* p, int* q, int n) { n = n * n; if (q - p > 0 || *p > 0 || n > 0) n++; }",
        '#define UNROLL _Pragma("unroll")\n__global__ void k() { _Pragma("unroll") for (;;); }',
        "__global__ void k() { extern __shared__ int a[], b[][4]; __shared__ int c, d[2]; }",
    ],
)
def test_what_clang_takes_too_is_left_alone(text):
    ported = port(text + "\n")
    assert (ported.text.removeprefix(TOP).strip(), ported.codes()) == (text, [])


def test_a_host_call_that_a_kernel_reaches_is_an_error():
    text = "int h();\n__host__ __device__ int f() { return h(); }\n__global__ void k() { f(); }\n"
    assert port(text).lines("host-call-on-device") == [2]


def test_a_function_named_like_a_builtin_of_clang_is_renamed_in_every_file():
    files = {"a.h": "static inline long __rdtsc() { return 0; }\n"}
    files["b.cpp"] = '#include "a.h"\nlong t = __rdtsc();\n'
    files["c.cu"] = '#include "a.h"\n'
    assert "__rdtsc" not in "".join(port(files).files.values())
    del files["c.cu"]
    assert port(files).files == files


@pytest.mark.parametrize("suffix", ["in", "cmake", "cmakein"])
def test_the_template_of_a_header_is_ported_and_read(suffix):
    template = '#cmakedefine WIDE\n#include "cufft.h"\ntypedef float4 Colour;\n'
    source = '#include "config.h"\nColour c{1};\n'
    ported = port({f"inc/config.h.{suffix}": template, "a.cu": source})
    assert "hipfft/hipfft.h" in ported.text and "c{1, 0, 0, 0}" in ported.files["a.cu"]


def test_an_editors_stand_in_for_asm_builds_no_ptx():
    text = "#ifdef __INTELLISENSE__\n#define asm(x)\n#endif\n__device__ void f(int x) {\n"
    assert port(text + 'asm("add.s32 %0, %0, 1;" : "+r"(x));\n}\n').codes("error") == []


@pytest.mark.parametrize(("use", "codes"), [("", []), ("int n = NPP_MAX_8U;", ["no-equivalent"])])
def test_the_header_of_a_library_that_nothing_uses_goes(use, codes):
    ported = port({"a.h": "#include <npp.h>\n", "a.cu": f'#include "a.h"\n{use}\n'})
    assert ("npp.h" in ported.text, ported.codes()) == (bool(codes), codes)


def test_c_keeps_plain_calls_where_only_a_dead_branch_has_the_newer_form():
    text = "#include <cuda_runtime.h>\nvoid f(void* p) {\n#if CUDART_VERSION >= 13000\n"
    text += "struct cudaMemLocation at;\n#else\ncudaMemPrefetchAsync(p, 4, 0, 0);\n#endif\n}\n"
    assert "hipMemPrefetchAsync(p, 4, 0, 0)" in port({"a.c": text}).text


def test_a_global_that_std_has_too_is_named_in_full_where_a_macro_will_not_do():
    text = "using namespace std;\ntypedef float real;\nstruct Z { float real; };\nint count;\n"
    ported = port(text + "real f(Z z, int size) { return z.real * count * size; }\n").text
    assert "::real f(Z z, int size) { return z.real * ::count * size; }" in ported
    assert (
        "own_" not in ported and "::" not in port(text.partition("\n")[2] + "real x = count;").text
    )


def test_an_includers_own_vector_does_not_hide_cudas():
    files = {"math.h": '#include "cuda_runtime.h"\nfloat2 operator*(float2 a, float2 b);\n'}
    files["k.cu"] = '#include "math.h"\n'
    files["other.cpp"] = '#ifdef OPENCL\nstruct float2 {};\n#else\n#include "math.h"\n#endif\n'
    assert "PORTER_PREFERRED" in port(files).text


def test_a_barrier_for_the_old_emulation_mode_splits_no_warps():
    text = (
        "#ifdef __DEVICE_EMULATION__\n#define SYNC __syncthreads()\n#else\n#define SYNC\n#endif\n"
    )
    text += "__global__ void k() { if (threadIdx.x < 32) { SYNC; } }\n"
    assert not port(text).lines("divergent-barrier")
    assert port(text.replace("__DEVICE_EMULATION__", "SAFE")).lines("divergent-barrier")


def test_a_header_that_only_tests_the_toolkits_include_guard_is_ported():
    text = "#ifndef __VECTOR_TYPES_H__\ntypedef struct { float x, y; } float2;\n#endif\n"
    assert port({"a.h": text}).text == text.replace(
        "__VECTOR_TYPES_H__", "HIP_INCLUDE_HIP_HIP_VECTOR_TYPES_H"
    )
    own = text.replace("\ntypedef", "\n#define __VECTOR_TYPES_H__\ntypedef")
    assert port({"a.h": own}).text == own


@pytest.mark.parametrize(
    "text",
    [
        "template <class T> int g(T);\ntemplate <class T> int f(T t) { return g(t); }\n"
        "template int f(int);\ntemplate <class T> int g(T) { return 1; }",
        "struct A { static int Value(); };\nstruct B { using Value = int; };\n"
        "template <class T> int f() { return T::Value() + T::template get<1>(); }",
        "struct B { using Value = int; };\ntemplate <class T> void f() { typename T::Value v; }",
    ],
)
def test_templates_that_clang_reads_too_are_left_alone(text):
    assert port(text + "\n").text.removeprefix(TOP).strip() == text


@pytest.mark.parametrize("test", ["#ifdef __CDT_PARSER__", "#ifndef DOCUMENTATION"])
def test_a_definition_of_nvccs_macro_does_not_make_it_the_projects(test):
    files = {"a.cu": '#include "b.h"\n#ifdef __CUDACC__\n__global__ void k() {}\n#endif\n'}
    assert "__CUDACC__" not in port(files | {"b.h": f"{test}\n#define __CUDACC__\n#endif\n"}).text


def test_stand_ins_for_a_build_with_no_toolkit_still_compile_as_c(tmp_path):
    header = "#ifndef __CUDACC__\n#define __align__(n) __attribute__((aligned(n)))\n"
    header += "#define __builtin_align__(n) __align__(n)\n"
    header += "struct __builtin_align__(8) float2 { float x, y; };\ntypedef struct float2 float2;\n#endif\n"
    files = {"v.h": header, "a.cu": '#include "v.h"\n', "b.c": '#include "v.h"\nfloat2 z;\n'}
    shell("gcc -c b.c", port(files).write(tmp_path))


def test_a_header_with_no_word_of_cuda_is_mended_where_nvcc_reads_it():
    files = {"v.h": '#include "m.h"\nstruct V {\nBOTH V(int);\n};\nV::V(int) { register int n; }\n'}
    files["m.h"] = "#define BOTH __host__ __device__\n"
    assert port(files).text == files["v.h"]
    ported = port(files | {"a.cu": '#include "v.h"\n'}).text
    assert "__host__ __device__ V::V(int) { int n; }" in ported


STD = "#include <vector>\nusing namespace std;\nint count, size;\n"


@pytest.mark.parametrize(
    "files",
    [
        {"a.h": 'long f(long d) { register long r __asm__("r10") = d; return r; }\n'},
        {"a.h": STD + "struct V : vector<int> { int f() { return size(); } };\n"},
        {"a.h": STD + "#define LOOP(i) for (int i = 0;;)\nvoid f() { LOOP(count); }\n"},
        {
            "a.inc": "s += count;\n",
            "a.h": STD + 'void f(int s, int count) {\n#include "a.inc"\n}\n',
        },
        {
            "a.h": "struct B { typedef int value; };\ntemplate <class T> int f() { return T::value; }\n"
        },
        {"a.h": "struct B { struct N {}; };\ntemplate <class T> void f() { struct T::N n; }\n"},
        {"k.cl": 'void f(int x) { asm("add.s32 %0, %0, 1;" : "+r"(x)); }\n', "a.h": ""},
        {"b.cu": TOP + "unsigned texture;\n", "a.h": ""},
    ],
)
def test_what_only_resembles_a_fault_stays(files):
    ported = port(files | {"main.cu": '#include "a.h"\n'})
    assert {name: ported.files[name] for name in files} == files


def test_the_global_scope_does_not_join_what_stands_before_it():
    text = (
        STD + "struct complex { complex f(); };\ncomplex complex::f() { return size ? 1:count; }\n"
    )
    assert "::complex complex::f() { return ::size ? 1: ::count; }" in port(text).text


def test_no_macro_renames_real_before_a_header_from_outside():
    text = "using namespace std;\ntypedef float real;\n#include <Eigen/Core>\nreal x;\n"
    assert "::real x" in port(text).text


def test_a_class_with_operators_of_its_own_keeps_them():
    text = "struct V : float2 { operator float() const; };\nbool operator==(float2, float2);\n"
    ported = port(text)
    assert "AS_NUMBER" not in ported.text and ported.codes() == ["vector-operator"]
    assert not port(text.replace("operator float", "explicit operator bool")).codes()


def test_a_librarys_status_that_the_project_returns_is_an_error():
    text = "int f(int s) { if (s == CUSOLVER_STATUS_IRS_MATRIX_SINGULAR)\n"
    assert port(text + "return CUSOLVER_STATUS_INVALID_WORKSPACE; }\n").lines("no-equivalent") == [
        2
    ]


def test_a_sized_extern_shared_in_relocatable_code_is_an_error():
    files = {"a.cu": "__global__ void k() { extern __shared__ int s[4]; }\n"}
    assert "extern" not in port(files).text
    assert port(files | {"Makefile": "a:\n\tnvcc -dc a.cu\n"}).codes("error") == ["no-equivalent"]


@pytest.mark.parametrize("options", [{}, {"keep_cuda": True}])
def test_host_code_that_gets_vectors_through_a_header_has_its_lists_completed(options):
    host = '#include "types.h"\nvoid f() { double4 e[2] = {2.0}; float4 v{1}; struct int2 i; }\n'
    files = {"types.h": "#include <vector_types.h>\n", "host.cc": host}
    files["Makefile"] = "app: host.cc\n\tg++ -I/usr/local/cuda/include host.cc -lcudart\n"
    text = port(files, **options).files["host.cc"]
    assert "e[2] = {{2.0, 0, 0, 0}}; float4 v{1, 0, 0, 0}; int2 i;" in text


def test_host_code_with_vectors_of_another_library_is_left_alone():
    host = "#include <other/vectors.h>\nfloat4 v{1};\n"
    assert port({"host.cc": host, "k.cu": "__global__ void k() {}\n"}).files["host.cc"] == host
