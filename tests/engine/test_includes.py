import pytest

from tests.helpers import port

RUNTIME = "#include <hip/hip_runtime.h>\n"
SHUFFLE = "__device__ int f(int v) { return __shfl_sync(~0u, v, 0); }\n"


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", "__global__ void k() {}\n"),
        ("/* Licence */\n", "#include <cstdio>\n"),
        ("// Licence\n\n", "// What k does.\n__global__ void k() {}\n"),
        ("", "#define N 4\n#include <vector>\n"),
    ],
)
def test_unit_gains_the_runtime_header_before_its_own_code(above, below):
    assert port(above + below).text == above + RUNTIME + below


def test_header_that_brings_the_runtime_first_is_enough():
    files = {"a.cu": '#include "b.h"\nfloat4 v;\n', "b.h": "#pragma once\n#include <cuda.h>\n"}
    assert port(files).files == {**files, "b.h": "#pragma once\n" + RUNTIME}


def test_lone_header_gains_it_inside_its_guard():
    text = port({"k.cuh": "#ifndef K\n#define K\n__device__ int f();\n#endif\n"}).text
    assert text == f"#ifndef K\n#define K\n{RUNTIME}__device__ int f();\n#endif\n"


def test_optional_cuda_code_keeps_its_includes_optional():
    text = port({"a.cpp": "int x;\n#ifdef GPU\nvoid f() { cudaFree(0); }\n#endif\n"}).text
    assert text.startswith(f"int x;\n#ifdef GPU\n{RUNTIME}")


def test_headers_that_become_one_are_included_once():
    text = '#include "cuda.h"\n#include <cuda_runtime.h>\n#include <device_launch_parameters.h>\n'
    assert port(text).text == RUNTIME


def test_projects_own_headers_stay():
    files = {
        "a.cu": '#include "cuda.h"\n#include "lib\\cublas.h"\n',
        "cuda.h": "",
        "lib/cublas.h": "",
    }
    assert port(files).text == RUNTIME + files["a.cu"]


def test_support_header_is_relative_and_holds_only_what_is_used():
    files = port({"src/deep/a.cu": SHUFFLE}).files
    assert '#include "../../porter_support/warp.h"' in files["src/deep/a.cu"]
    assert "shfl_sync" in files["porter_support/warp.h"]
    assert "match_any" not in files["porter_support/warp.h"]


def test_later_port_only_appends_to_an_edited_support_header():
    files = port({"a.cu": SHUFFLE}).files
    edited = files["porter_support/warp.h"] = "// Mine.\n" + files["porter_support/warp.h"]
    later = port({**files, "b.cu": "__device__ int g() { return __activemask(); }"}).files
    assert later["porter_support/warp.h"].startswith(edited)
    assert "activemask" in later["porter_support/warp.h"].removeprefix(edited)


def test_file_included_inside_a_namespace_has_its_needs_met_outside():
    text = port({"a.cu": 'namespace n {\n#include "body.inl"\n}\n', "body.inl": SHUFFLE}).text
    assert text.startswith(f'{RUNTIME}#include "porter_support/warp.h"\nnamespace n {{')


def test_malformed_definition_of_a_toolkit_name_is_survived():
    assert "hipEvent_t" in port("#define A #define cudaFree\ncudaEvent_t e = cudaFree(0);").text


def test_second_port_adds_nothing_to_a_file_that_still_holds_cuda():
    files = {
        "a.cu": '#include <cublas_v2.h>\n#include <cuda_runtime.h>\n#include "b.h"\n'
        "cudnnHandle_t h; void f() { cublasGemmEx(); }\n",
        "b.h": "#include <cublas_v2.h>\ntypedef half H;\ncudnnHandle_t g;\n",
    }
    assert port(files).codes("error") == ["no-equivalent"] * 2  # port() checks idempotence


@pytest.mark.parametrize(("last", "gains"), [("cuda_runtime.h", False), ("h0.h", True)])
def test_the_first_include_is_followed_through_a_chain_of_any_length(last, gains):
    headers = {f"h{number}.h": f'#include "h{number + 1}.h"\n' for number in range(1100)}
    files = {"main.cu": '#include "h0.h"\nint main() {}\n', **headers}
    text = port({**files, "h1100.h": f'#include "{last}"\n'}).text
    assert ("hip_runtime.h" in text) == gains
