"""Only real uses change."""

import pytest

from tests.helpers import port

TOP = "#include <hip/hip_runtime.h>\n"


@pytest.mark.parametrize(
    ("cuda", "hip"),
    [
        ("cudaError_t e = ::cudaFree(p);", "hipError_t e = ::hipFree(p);"),
        ("#define F(p) \\\n  cudaFree(p)", "#define F(p) \\\n  hipFree(p)"),
        ("#if 0\ncudaStream_t s;\n#endif", "#if 0\nhipStream_t s;\n#endif"),
        (
            "void f() { cudaError_t cudaError = cudaFree(0); g(cudaError); }\nenum cudaError e;",
            "void f() { hipError_t cudaError = hipFree(0); g(cudaError); }\nenum hipError_t e;",
        ),
        (
            "struct P { void cudaFree(int* p) { ::cudaFree(p); } };\nvoid f(P p) { p.cudaFree(0); cudaFree(0); }",
            "struct P { void cudaFree(int* p) { ::hipFree(p); } };\nvoid f(P p) { p.cudaFree(0); hipFree(0); }",
        ),
        (
            "void cudaFree(Pool& p) { cudaFree(p.base); }",
            "void hipFree(Pool& p) { hipFree(p.base); }",
        ),
        (
            "typedef struct CUstream_st* cudaStream_t;",
            "typedef struct ihipStream_t* hipStream_t;",
        ),
        ("int n = flags * cudaStreamNonBlocking;", "int n = flags * hipStreamNonBlocking;"),
        ("using namespace cub; int cub_count, cub;", "using namespace hipcub; int cub_count, cub;"),
    ],
)
def test_real_uses_change(cuda, hip):
    assert port(f"#include <cuda_runtime.h>\n{cuda}").text == TOP + hip


@pytest.mark.parametrize(
    "text",
    [
        '// cudaMalloc\nauto s = "cudaMalloc"; /* cudaFree */',
        "#error cudaMalloc is needed",
        "int my_cudaMalloc, cudaMallocCount; void cudaCheck(int);",
        "struct Options { int cudaSuccess; }; int f(Options* o) { return o->cudaSuccess; }",
        "#define cudnnCreate(x) 0\nint a = cudnnCreate(1);",
        "namespace cuda { int f(); } int a = cuda::f() + at::cuda::g();",
        "// porter: off\ncudaStream_t s;\ncudnnHandle_t h;\n// porter: on",
        "#ifdef __HIP__\n#define wait hipDeviceSynchronize\n#else\n#define wait cudaDeviceSynchronize\n#endif",
        "#ifndef __HIP_PLATFORM_AMD__\n#include <cudnn.h>\ncudaStream_t s;\n#endif",
        "#if defined(__CUDACC__)\ncudaStream_t s;\n#elif defined(__HIPCC__)\nhipStream_t s;\n#endif",
    ],
)
def test_everything_else_stays(text):
    ported = port(f"#include <cuda_runtime.h>\n{text}\ncudaEvent_t after;")
    assert ported.text == f"{TOP}{text}\nhipEvent_t after;"
    assert ported.codes() == []


def test_branch_that_both_platforms_take_is_ported():
    text = port("#if defined(__CUDACC__) || defined(__HIPCC__)\ncudaStream_t s;\n#endif\n").text
    assert "hipStream_t s;" in text


def test_projects_own_switch_is_reported_once():
    ported = port("#ifdef USE_ROCM\nhipStream_t s;\n#else\ncudaStream_t s;\n#endif\n" * 2)
    assert ported.lines("platform-switch") == [1]
    assert "cudaStream_t s;" in ported.text
    assert ported.text.count("#define USE_ROCM 1") == 1


def test_switch_for_an_extra_back_end_is_not_turned_on():
    ported = port("#ifdef USE_HIP\nint hip_backend;\n#endif\ncudaStream_t s;\n")
    assert "#define" not in ported.text


def test_name_with_no_equivalent_is_an_error_with_advice():
    (finding,) = port("\n  cudnnHandle_t handle;").findings
    assert (finding.line, finding.column, finding.severity) == (2, 3, "error")
    assert "MIOpen" in finding.message
    assert finding.source_line == "  cudnnHandle_t handle;"


def test_ignore_covers_its_line_or_the_next_and_only_its_code():
    ported = port(
        "cudnnHandle_t a;  // porter: ignore[no-equivalent]\n"
        "cudnnHandle_t b;\n"
        "// porter: ignore[api-differs, no-equivalent]\n"
        "cudnnHandle_t c;\n"
        "cudnnHandle_t d;  // porter: ignore[api-differs]\n"
        'cudnnHandle_t e = f("// porter: ignore");\n'
    )
    assert ported.lines("no-equivalent") == [2, 5, 6]


def test_pasted_prefix_changes_only_when_every_name_agrees():
    macro = "#define GPU(x) cuda##x\n"
    agreed = port(macro + "void f() { GPU(Free)(0); GPU(DeviceSynchronize)(); }")
    assert "hip##x" in agreed.text
    assert agreed.codes("warning") == ["token-pasting"]
    respelled = port(macro + "void f() { GPU(Free)(0); GPU(DeviceProp) p; }")
    assert "hip##x" in respelled.text and "GPU(DeviceProp_t) p" in respelled.text
    split = port(macro + "void f() { GPU(Free)(0); GPU(SharedmemCarveoutDefault); }")
    assert "cuda##x" in split.text
    assert split.codes("error") == ["token-pasting"]
    assert port("#define V(x) current##x\n#define W(cuda) cuda##x\n").codes() == []


def test_error_in_code_that_the_build_leaves_out_is_a_warning():
    files = {
        "a.cu": '#ifdef WITH_DNN\n#include "dnn.h"\ncudnnHandle_t a;\n#endif\n',
        "dnn.h": "cudnnHandle_t b;",
    }
    ported = port(files)
    assert [f.severity for f in ported.findings] == ["warning", "warning"]
    assert "only when `#ifdef WITH_DNN` is compiled" in ported.findings[0].message
    assert (
        port({**files, "Makefile": "FLAGS = -DWITH_DNN\n"}).codes("error") == ["no-equivalent"] * 2
    )
    assert port("#ifndef NO_DNN\ncudnnHandle_t a;\n#endif\n").codes("error") == ["no-equivalent"]


def test_a_driver_entry_point_type_is_reported():
    ported = port("#include <cuda.h>\nPFN_cuInit start;\n")
    assert [(f.line, f.severity) for f in ported.findings] == [(2, "error")]
