"""Calls and values that compile under HIP, and that ROCm treats in another way."""

import pytest

from tests.helpers import port

TOP = (
    "#include <cublas_v2.h>\n#include <cufft.h>\n#include <cusolverDn.h>\n"
    "__global__ void k() {}\n#define OP cublasOperation_t\nstruct Gemm { cublasFillMode_t fill; };\n"
    "void quiet(void* p) { free(p); }\n"
)
HEAD = "void f(int* p, size_t n, cudaStream_t s, OP op, cudaDeviceProp prop) {\n"


def warnings_of(statements):
    return port(f"{TOP}{HEAD}  {statements}\n}}\n").codes("error", "warning")


@pytest.mark.parametrize(
    ("code", "wrong", "right"),
    [
        ("grid-too-large", "k<<<1 << 24, 256>>>();", "k<<<(1 << 24) - 1, 256>>>();"),
        (
            "grid-too-large",
            "dim3 g(5000000, 2); k<<<g, 1024>>>();",
            "dim3 g(2, 65535); k<<<g, 1024>>>();",
        ),
        (
            "grid-too-large",
            "size_t all = 5ull << 30; k<<<(all + 255) / 256, 256>>>();",
            "k<<<(n + 255) / 256, 256>>>();",
        ),
        (
            "grid-too-large",
            "int g = std::min(n, prop.maxGridSize[0]); k<<<g, 256>>>();",
            "int g = std::min(n, 1000000); k<<<g, 256>>>();",
        ),
        (
            "grid-too-large",
            "cudaLaunchKernel(k, dim3(5000000), dim3(1024), 0, 0, s);",
            "cudaLaunchKernel(k, dim3(5000000), dim3(64), 0, 0, s);",
        ),
        (
            "shared-memory-limit",
            "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, n);",
            "n = prop.sharedMemPerBlockOptin;"
            " cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, n);",
        ),
        ("grid-too-large", "dim3 g; g.x = 1 << 23; k<<<g, 512>>>();", "dim3 g; k<<<g, 512>>>();"),
        ("enum-value", "if (op) n = 1;", "if (op == CUBLAS_OP_T) n = 1;"),
        ("enum-value", "n = !op;", "n = op != CUBLAS_OP_N && n;"),
        ("enum-value", "n = 1 == op;", "n = CUBLAS_OP_T == op ? 1 : 2;"),
        ("enum-value", 'n = "NTC"[op];', 'printf("%d", op);'),
        ("enum-value", "bool t = op;", "OP t = op;"),
        ("enum-value", "switch (op) { case 0: n++; }", "switch (op) { case CUBLAS_OP_N: n++; }"),
        ("enum-value", "p[CUBLAS_OP_T] = 1;", "op = n ? CUBLAS_OP_T : CUBLAS_OP_N;"),
        ("enum-value", "OP t{};", "OP t{CUBLAS_OP_N};"),
        ("enum-value", "static Gemm g;", "Gemm g;"),
        (
            "enum-value",
            "Gemm g; memset(&g, 0, sizeof g);",
            "Gemm g = {}; g.fill = CUBLAS_FILL_MODE_LOWER;",
        ),
        (
            "last-error",
            "k<<<1, 64>>>(); cudaDeviceSynchronize(); n = cudaGetLastError();",
            "k<<<1, 64>>>(); n = cudaGetLastError(); cudaDeviceSynchronize(); n = cudaGetLastError();",
        ),
        (
            "last-error",
            "cudaMalloc(&p, n); cudaFree(0); n = cudaPeekAtLastError();",
            "cudaMalloc(&p, n); cudaFree(0); cudaGetLastError();",
        ),
        (
            "api-differs",
            "cudaDeviceSetLimit(cudaLimitStackSize, 128 << 10);",
            "cudaDeviceSetLimit(cudaLimitStackSize, 64 << 10);",
        ),
        (
            "api-differs",
            "n = cudaGetLastError() == cudaErrorInvalidConfiguration;",
            "n = cudaErrorInvalidConfiguration;",
        ),
        ("api-differs", "cudaMallocManaged(&p, 0);", "cudaMallocManaged(&p, n);"),
        ("api-differs", "n = prop.maxBlocksPerMultiProcessor;", "n = prop.multiProcessorCount;"),
        (
            "api-differs",
            "cudaLaunchCooperativeKernel(k, n, 64, 0, 0, s);",
            "cudaOccupancyMaxActiveBlocksPerMultiprocessor(p, k, 64, 0);"
            " cudaLaunchCooperativeKernel(k, *p, 64, 0, 0, s);",
        ),
        (
            "api-differs",
            "cudaLaunchHostFunc(s, [](void* q) { cudaFree(q); }, p);",
            "cudaLaunchHostFunc(s, quiet, p);",
        ),
        (
            "api-differs",
            "int a[2] = {1, 2}; cudaMemcpyAsync(p, a, 8, cudaMemcpyHostToDevice, s);",
            "int a[2] = {1, 2}; cudaMemcpyAsync(p, a, 8, cudaMemcpyHostToDevice, s);"
            " cudaStreamSynchronize(s);",
        ),
        (
            "api-differs",
            "cufftExecR2C(0, (float*)p, (cufftComplex*)n);",
            "cufftExecR2C(0, (float*)p, (cufftComplex*)p);",
        ),
        (
            "api-differs",
            "cusolverDnHandle_t h; int info; if (0 > info) n = 0;",
            "cusolverDnHandle_t h; int info; if (info != 0) n = 0;",
        ),
    ],
)
def test_the_use_that_differs_is_reported_and_its_neighbour_is_not(code, wrong, right):
    assert (warnings_of(wrong), warnings_of(right)) == ([code], [])


def test_a_grid_is_followed_to_the_caller():
    text = "__global__ void k() {}\nvoid go(int rows) { k<<<rows, 1024>>>(); }\nint main() { go(5000000); }"
    assert port(text).lines("grid-too-large") == [2]


@pytest.mark.parametrize(
    ("kind", "wanted"),
    [
        ("cudaMemcpyDefault", "0, hipMemcpyHostToDevice, s)"),
        ("KIND", "0, hipMemcpyHostToDevice, s)"),
        ("kinds[1]", "0, porter::symbolKind(kinds[1], hipMemcpyHostToDevice), s)"),
        ("cudaMemcpyDeviceToDevice", "0, hipMemcpyDeviceToDevice, s)"),
    ],
)
def test_a_symbol_copy_names_its_direction(kind, wanted):
    call = f"void f() {{ cudaMemcpyToSymbolAsync(x, p, 4, 0, {kind}, s); }}"
    assert wanted in port(f"#define KIND cudaMemcpyDefault\n{call}").text


def test_shared_memory_is_that_of_one_unit():
    text = port("size_t f(cudaDeviceProp p) { return p.sharedMemPerMultiprocessor; }").text
    assert "p.maxSharedMemoryPerMultiProcessor" in text


def test_the_cycle_counter_is_a_warning_only_for_gfx11():
    text = (
        "__global__ void k(long* p) { *p = clock64() - clock64(); }\nlong f() { return clock(); }"
    )
    assert (port(text).codes("note"), port(text).codes("warning")) == (["api-differs"], [])
    assert port(text, arch="gfx1100").codes("warning") == ["api-differs"]


def test_cubs_storage_may_be_used_again_after_a_barrier():
    text = (
        "#include <cub/cub.cuh>\nusing R = cub::BlockReduce<int, 64>;\n__global__ void k(int* p) {\n"
        "  __shared__ R::TempStorage t;\n  p[0] = R(t).Sum(1);\n  p[1] = R(t).Sum(2);\n}\n"
    )
    assert port(text).lines("api-differs") == [6]
    assert port(text.replace("p[1]", "__syncthreads(); p[1]")).lines("api-differs") == []


def test_an_alias_of_an_earlier_release_is_renewed():
    files = {"main.cu": "__global__ void k(float* p) { *p = __fsqrt_rn(*p); }\n"}
    new = port(files, keep_cuda=True).files
    old = {
        name: text.replace("porter::fsqrt_rn\n", "__builtin_sqrtf\n") for name, text in new.items()
    }
    assert old != new and port(old, keep_cuda=True).files == new
