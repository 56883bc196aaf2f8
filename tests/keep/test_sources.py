"""How each kind of change is written, so that nvcc still compiles the file."""

import re

import pytest

from porter import port_paths, port_text
from tests.helpers import write_tree
from tests.keep.helpers import keep, sources

RUNTIME = "porter_support/include/cuda_runtime.h"


def untagged(text):
    return re.sub(r" /\* porter:[0-9a-f]{4} \*/", "", text).replace("__HIP_PLATFORM_AMD__", "AMD")


def kernel(body):
    return f"__global__ void k(unsigned* p) {{\n{body}}}\n"


@pytest.mark.parametrize(
    ("code", "header", "entry"),
    [
        ("void f(void* p) { cudaFree(p); }", "cuda_runtime.h", "#define cudaFree hipFree"),
        (
            kernel("*p = __ballot_sync(~0u, 1);"),
            "cuda_runtime.h",
            "__ballot_sync porter::ballot_sync",
        ),
        ("void CUDART_CB f(void*);", "cuda_runtime.h", "#define CUDART_CB\n"),
        (
            "struct cudaGraphicsResource* r;",
            "cuda_runtime.h",
            "cudaGraphicsResource _hipGraphicsResource",
        ),
        (
            "#if CUDART_VERSION >= 9000\nint n;\n#endif",
            "cuda_runtime.h",
            "#define CUDART_VERSION 120",
        ),
        (
            "#ifdef __DRIVER_TYPES_H__\nint n;\n#endif",
            "cuda_runtime.h",
            "#define __DRIVER_TYPES_H__ ",
        ),
        (
            "#define G(n) cuda##n\nvoid f() { G(Free)(0); }",
            "cuda_runtime.h",
            "#define cudaFree hipFree",
        ),
        ("void f(cudaEvent_t e) { cudaEventCreate(&e, 2); }", "cuda_runtime.h", '"../spellings.h"'),
        ("#include <cub/cub.cuh>\ncub::Sum s;", "cub/cub.cuh", "using namespace ::hipcub;"),
        ("#include <cublas_v2.h>", "cublas_v2.h", "#define HIPBLAS_V2 1"),
        ("#define real float\n#include <cuComplex.h>", "cuComplex.h", 'push_macro("real")'),
        (
            "#include <cuda/atomic>\ncuda::std::atomic<int> n;",
            "cuda/atomic",
            "using ::porter::cuda::atomic;",
        ),
        ("#if __has_include(<cuda_fp16.h>)\n#endif", "cuda_fp16.h", "<hip/hip_fp16.h>"),
        (
            "#if __CUDA_ARCH__ >= 1000\n#define FAST 1\n#endif",
            "cuda_runtime.h",
            "<hip/hip_runtime.h>",
        ),
    ],
)
def test_a_header_does_the_job(code, header, entry):
    ported = keep(code + "\n")
    assert ported.text == code + "\n"
    assert entry in ported.files[f"porter_support/include/{header}"]


def test_headers_hold_only_what_is_used():
    ported = keep("#include <cufft.h>\nvoid f(cufftHandle h) { cufftDestroy(h); }\n")
    headers = {name.removeprefix("porter_support/") for name in ported.files if name.endswith(".h")}
    assert headers == {"include/cuda_runtime.h", "include/cufft.h", "include/porter_unported.h"}
    assert re.findall(r"#define (cu\w+)", ported.files[RUNTIME]) == ["cufftDestroy", "cufftHandle"]


def test_support_code_has_a_stamp_and_no_branch_for_nvcc():
    ported = keep(
        "#include <cuda_fp16.h>\n" + kernel("*p = __any_sync(~0u, __hmax(*p, *p) > half(0));")
    )
    texts = [text for name, text in ported.files.items() if name.startswith("porter_support/")]
    assert len(texts) > 4
    for text in texts:
        assert "SPDX-License-Identifier: 0BSD" in text and "Written by porter 0." in text
        assert "__CUDACC__" not in text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("void f() { k << <1, 1>> >(0); }", "void f() { k <<<1, 1>>>(0); }"),
        (
            "void f() { nvrtcCompileProgram(p, 1, o); }",
            "void f() { nvrtcCompileProgram(p, 1, (const char**)o); }",
        ),
        ("float4 v = {1};", "float4 v = {1, 0, 0, 0};"),
        ("void f() { register int n; }", "void f() { int n; }"),
        ("cub::WarpReduce<int>* r;", "cub::WarpReduce<int, 32>* r;"),
    ],
)
def test_an_edit_that_nvcc_takes_too_is_made_once(before, after):
    assert keep(before + "\n").text == after + "\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            kernel('  asm("trap;");\n'),
            kernel('#ifdef AMD\n  __builtin_trap();  // trap;\n#else\n  asm("trap;");\n#endif\n'),
        ),
        (
            "int f(cudaDeviceProp p) {\n  CHECK(1,\n    p.warpSize,\n    2);\n}\n",
            "int f(cudaDeviceProp p) {\n#ifdef AMD\n  CHECK(1,\n    porter::warp_size,\n    2);\n#else\n"
            "  CHECK(1,\n    p.warpSize,\n    2);\n#endif\n}\n",
        ),
        (
            "#define LANE \\\n  (threadIdx.x % warpSize) /* of\n  a warp */",
            "#ifdef AMD\n#define LANE \\\n  (threadIdx.x % porter::warp_size) /* of\n  a warp */\n#else\n"
            "#define LANE \\\n  (threadIdx.x % warpSize) /* of\n  a warp */\n#endif\n",
        ),
        (
            "#define cudaFree(p) log(cudaFree(p))\n",
            "#ifdef AMD\n#define hipFree(p) log(hipFree(p))\n#else\n#define cudaFree(p) log(cudaFree(p))\n#endif\n",
        ),
        (
            "void f(cudaError_t) {}\nvoid f(CUresult) {}\n",
            "void f(cudaError_t) {}\n#ifndef AMD\nvoid f(CUresult) {}\n#endif\n",
        ),
        (
            "\n/* Sorts. */\n#include <thrust/sort.h>\nvoid f(int* p) { thrust::sequence(p, p); }\n",
            "\n/* Sorts. */\n#ifdef AMD\n#include <thrust/sequence.h>\n#endif\n#include <thrust/sort.h>\nvoid f(int* p) { thrust::sequence(p, p); }\n",
        ),
        (
            kernel("  *p = warpSize;\n  p[1] = warpSize;\n"),
            "#ifdef AMD\n#define warpSize porter::warp_size\n#endif\n"
            + kernel("  *p = warpSize;\n  p[1] = warpSize;\n"),
        ),
    ],
    ids=["ptx", "call", "macro", "wrapper", "removal", "include", "local macro"],
)
def test_lines_for_amd_stand_beside_the_old(before, after):
    assert untagged(keep(before).text) == after


def test_a_local_macro_ends_before_other_code_can_meet_it():
    use = "__device__ int f() { return warpSize; }\n"
    ported = keep({"a.cuh": use, "main.cu": f'{use}#include "a.cuh"\n'})
    around = f"#ifdef AMD\n#define warpSize porter::warp_size\n#endif\n{use}#ifdef AMD\n#undef warpSize\n#endif\n"
    assert untagged(ported.text) == around
    assert untagged(ported.files["main.cu"]) == around + '#include "a.cuh"\n'


def test_line_ends_and_bytes_stay():
    before = kernel('  asm("trap;"); // größe\n').replace("\n", "\r\n")
    after = keep(before).text
    assert "\n" not in after.replace("\r\n", "") and after.count("größe") == 2


def test_an_alias_is_kept_from_the_projects_own_function_only_where_it_exists():
    own = {"a/main.cu": "namespace n {\n__device__ int __dp4a(int);\n}\n"}
    assert sources(keep(own)) == own
    ported = keep(own | {"b/main.cu": kernel("*p = __dp4a(1u, 2u, 3u);\n")})
    assert '#pragma push_macro("__dp4a")\n#undef __dp4a\n' in ported.text
    assert "#define __dp4a porter::dp4a" in ported.files[RUNTIME]


@pytest.mark.parametrize(
    "other",
    [
        {"b.cuh": "#ifdef __HIP_PLATFORM_AMD__\n#define LIVE() __activemask()\n#endif\n"},
        {"b.hip": "__device__ long lanes() { return __activemask(); }\n"},
    ],
)
def test_code_written_for_amd_keeps_hips_meaning(other):
    first = keep(kernel("*p = __activemask();\n"))
    assert "#define __activemask" in first.files[RUNTIME]
    later = keep(first.files | other)
    assert "__activemask" not in later.files[RUNTIME]
    assert "#define __activemask porter::activemask" in later.text
    assert other.items() <= later.files.items()


def test_a_member_keeps_its_name_in_every_unit():
    files = {
        "main.cu": '#include "pool.h"\nvoid f(Pool p) {\n  p.cudaFree(0);\n  cudaFree(0);\n}\n',
        "pool.h": "struct Pool { void cudaFree(void*); };\n",
        "other.cu": "void g() { cudaFree(0); }\n",
    }
    ported = keep(files)
    assert "#undef cudaFree" in ported.text and "#undef cudaFree" in ported.files["pool.h"]
    assert "  hipFree(0);\n#else" in ported.text


def test_a_header_that_declares_a_handle_itself_gets_the_aliases():
    files = {
        "api.h": "struct CUstream_st;\ntypedef struct CUstream_st* cudaStream_t;\n",
        "main.cpp": '#include "api.h"\n',
    }
    assert (
        untagged(keep(files).text)
        == "#ifdef AMD\n#include <cuda_runtime.h>\n#endif\n" + files["api.h"]
    )


@pytest.mark.parametrize(
    ("body", "is_edited"),
    [("f##Async(0)", True), ("dlsym(0, #f)", True), ("puts(#f), my_##f", False)],
)
def test_no_alias_reaches_a_macros_unexpanded_argument(body, is_edited):
    text = keep(f"#define USE(f) {body}\nvoid g() {{\n  USE(cudaMemcpy);\n}}\n").text
    assert ("USE(hipMemcpy)" in text) == is_edited


def test_a_local_macro_spares_a_member_that_another_macro_names():
    files = {
        "main.cu": '#include "u.h"\n'
        + kernel("*p = warpSize;\n")
        + "int f(P p) { return LANES(p); }\n",
        "u.h": "#define LANES(p) ((p).warpSize)\n",
    }
    text = keep(files).text
    assert text.index("#undef warpSize") < text.index("LANES")


def test_gcc_never_sees_a_specifier_that_was_behind_a_macro():
    header = (
        "#ifdef __CUDACC__\n#define HD __host__ __device__\n#else\n#define HD\n#endif\n"
        "struct V { HD float f() const; };\ninline float V::f() const { return 1; }\n"
    )
    ported = keep({"v.h": header, "a.cu": '#include "v.h"\n', "b.cpp": '#include "v.h"\n'})
    assert untagged(ported.text).endswith(
        "#ifdef AMD\n#ifdef __HIP__\n__host__ __device__\n#endif\n#endif\n"
        "inline float V::f() const { return 1; }\n"
    )


def test_excluded_code_may_use_what_the_headers_would_refuse(tmp_path):
    write_tree(tmp_path, {"main.cu": kernel(""), "vendor/v.h": "#define S(x) __saturatef(x)\n"})
    refused = port_paths(tmp_path, keep_cuda=True, exclude="vendor/").files[
        "porter_support/include/porter_unported.h"
    ]
    assert b"__fmul_rn" in refused and b"__saturatef" not in refused


def test_a_version_that_tells_the_vendors_apart_is_not_defined():
    apart = "#if defined(CUDA_VERSION)\nint a;\n#elif defined(__HIPCC__)\nint b;\n#endif\n"
    ported = keep({"main.cu": "#if CUDA_VERSION >= 9000\nint n;\n#endif\n", "b.h": apart})
    assert "CUDA_VERSION" not in ported.files[RUNTIME]
    assert untagged(ported.text).startswith("#if CUDA_VERSION >= 9000 || defined(AMD)\n")


def test_pytorch_never_meets_a_macro_for_a_name_that_its_headers_use():
    use = kernel("*p = __activemask();\n")
    script = "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('e', ['k.cu'])\n"
    ported = keep({"e/k.cu": use, "e/setup.py": script, "tool/main.cu": use})
    assert "#define __activemask porter::activemask" in ported.text
    assert ported.files["tool/main.cu"] == use
    assert "__activemask" not in ported.files[RUNTIME].partition("#ifndef TORCH_EXTENSION_NAME")[0]


def test_a_text_with_no_tree_holds_all_that_it_needs():
    text = untagged(port_text("void f() {\n  cudaFree(0);\n}\n", keep_cuda=True).text)
    assert text == (
        "#ifdef AMD\n#include <hip/hip_runtime.h>\n#endif\n"
        "void f() {\n#ifdef AMD\n  hipFree(0);\n#else\n  cudaFree(0);\n#endif\n}\n"
    )
