import subprocess

from tests.helpers import port

SELECTORS = "#define HIPBLAS_V2 1\n#define HIPBLAS_USE_HIP_HALF 1\n"


def test_the_interface_is_selected_once_before_the_first_header():
    text = port("#include <cublasLt.h>\n#include <cublas_v2.h>\n").text
    assert SELECTORS + "#include <hipblaslt/hipblaslt.h>\n#include <hipblas/hipblas.h>\n" in text
    assert text.count("HIPBLAS_V2") == 1


def test_each_branch_selects_it():
    text = port("#ifdef A\n#include <cublasLt.h>\n#endif\n#include <cublas_v2.h>\n").text
    assert text.count(SELECTORS) == 2


def test_cusolver_still_brings_in_blas():
    text = port("#include <cusolverDn.h>\n").text
    assert SELECTORS + "#include <hipblas/hipblas.h>\n#include <hipsolver/hipsolver.h>\n" in text


def test_a_projects_own_header_selects_nothing():
    assert "HIPBLAS" not in port({"a.cu": '#include "cublas.h"\n', "cublas.h": "int x;\n"}).text


def test_nvrtc_options_are_reported_and_stay():
    code = (
        'const char* a[] = {"--std=c++17", "-DN=4", // "-G"\n'
        '                   "--use_fast_math", "--gpu-architecture=compute_70"};\n'
        "void f() { nvrtcCompileProgram(p, 4, a); }\n"
    )
    ported = port(code)
    assert ported.lines("nvrtc-option") == [2, 2]
    assert '"--use_fast_math"' in ported.text


def test_a_header_that_host_compilers_reject():
    files = {"half.h": "#include <cuda_bf16.h>\n", "kernel.cu": '#include "half.h"\n'}
    assert port(files).codes() == []
    assert port(files | {"main.cpp": '#include "half.h"\n'}).codes() == ["needs-hipcc"]
    assert port({"main.cpp": "#include <curand.h>\n"}).codes() == []


def test_random_numbers_compile_as_c(hip_sdk, tmp_path):
    ported = port({"a.c": "#include <curand.h>\ncurandGenerator_t generator;\n"})
    assert ported.codes() == []
    options = ["-fsyntax-only", "-D__HIP_PLATFORM_AMD__", f"-I{hip_sdk}/include"]
    subprocess.run(["gcc", *options, ported.write(tmp_path) / "a.c"], check=True)


def test_minus_one_as_no_plan():
    code = "void f(int n) { cufftHandle plan = -1; if (plan != -1 || n == -1) g(-1); }\n"
    expected = "plan = (hipfftHandle)-1; if (plan != (hipfftHandle)-1 || n == -1) g(-1);"
    assert expected in port(code).text


def test_a_tag_whose_twin_is_a_typedef():
    text = port("struct cudaGraphicsResource;\ncudaGraphicsResource* a;\n").text
    assert "struct _hipGraphicsResource;\nhipGraphicsResource* a;\n" in text


def test_support_code_in_a_c_file():
    for statement in ("cublasSetWorkspace(h, p, n)", "cudaGraphExecUpdate(e, g, &info)"):
        code = f"#include <cublas_v2.h>\nvoid f() {{ {statement}; }}\n"
        assert (port({"a.c": code}).codes(), port({"a.cpp": code}).codes()) == (["needs-hipcc"], [])
