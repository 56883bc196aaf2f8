"""Plain C++ that no CUDA file includes, and that gets the toolkit through a header."""

import pytest

from tests.builds.helpers import shell
from tests.helpers import port

TYPES = {"types.h": "#include <cuda_runtime.h>\n"}
TOP = '#include "types.h"\n#include <cstdio>\n'
MIXED = "float2 operator+(float2 a, float s) { return make_float2(a.x + s, a.y); }\n"
ADD = "void operator+=(float2& a, float2 b) { a.x += b.x; a.y += b.y; }\n"
PRODUCT = "float2 operator*(float2 a, float2 b) { return make_float2(a.x * b.y, 7); }\n"
NUMBER = "struct Wide : uint2 { operator long() const { return x + 10L * y; } };\n"
both_modes = pytest.mark.parametrize("options", [{}, {"keep_cuda": True}])


def program(declarations, statements):
    main = f"int main() {{\n  float2 a = make_float2(1, 2);\n  {statements}\n"
    return TYPES | {"host.cpp": TOP + declarations + main + '  printf("%g %g", a.x, a.y);\n}\n'}


def output_of(ported, folder, sdk, compiler="g++"):
    flags = f"-std=c++17 -D__HIP_PLATFORM_AMD__ -I{sdk}/include -Iporter_support/include"
    return shell(f"{compiler} {flags} *.cpp -o app && ./app", ported.write(folder))


@both_modes
def test_a_mixed_operator_is_reported_and_wins_with_its_own_scalar(hip_sdk, tmp_path, options):
    ported = port(program(MIXED, "a = a + 1.0f;"), **options)
    assert ported.lines("vector-operator") == [3]
    assert output_of(ported, tmp_path, hip_sdk) == "2 2"


@both_modes
@pytest.mark.parametrize(
    ("declarations", "statements", "output"),
    [
        (ADD, "a += a;", "2 4"),
        (NUMBER, "Wide w; w.x = 1; w.y = 2; a.x = long(w + 1);", "22 2"),
        ("", "auto [x, y] = a; a.x = x + y;", "3 2"),
        ("", "auto [x, y] = make_float2(a.y, 5); a.x = x + y;", "7 2"),
        ("", "uint3 u = make_uint3(4, 5, 6); dim3 d = u; a.y = d.z;", "1 6"),
    ],
)
def test_gcc_computes_what_it_did(hip_sdk, tmp_path, options, declarations, statements, output):
    ported = port(program(declarations, statements), **options)
    assert (ported.codes(), output_of(ported, tmp_path, hip_sdk)) == ([], output)


@both_modes
def test_an_operator_that_only_clang_can_prefer_is_reported(hip_sdk, tmp_path, options):
    ported = port(program(PRODUCT, "a = a * a;"), **options)
    [finding] = ported.findings
    assert (finding.line, finding.severity) == (3, "warning") and "clang++" in finding.message
    assert output_of(ported, tmp_path, hip_sdk, f"{hip_sdk}/llvm/bin/clang++") == "2 7"


def test_an_operator_that_is_declared_apart_keeps_its_definition(hip_sdk, tmp_path):
    files = program('#include "add.h"\n', "a += a;")
    files["add.h"] = '#include "types.h"\nvoid operator +=(float2&, float2);\n'
    files["add.cpp"] = '#include "add.h"\n' + ADD
    ported = port(files)
    assert [(f.path, f.code) for f in ported.findings] == [("add.cpp", "vector-operator")]
    assert output_of(ported, tmp_path, hip_sdk, f"{hip_sdk}/llvm/bin/clang++") == "2 4"


@pytest.mark.parametrize(
    "top",
    [
        "#include <other/vectors.h>\n",
        "struct float2 { float x, y; };\nstruct uint2 { unsigned x, y; };\n",
    ],
)
def test_vectors_that_are_not_the_toolkits_are_left_alone(top):
    host = top + MIXED + ADD + PRODUCT + NUMBER + "void f(float2 a) { auto [x, y] = a; }\n"
    ported = port({"host.cpp": host, "k.cu": "__global__ void k() {}\n"})
    assert (ported.text, ported.findings) == (host, [])


def test_a_standard_header_that_the_toolkit_brought_in_is_included():
    host = '#include "solver.h"\nconst char* format = PRId64;\n'
    ported = port({"host.cpp": host, "solver.h": "#include <cusolverDn.h>\n"})
    assert "#include <inttypes.h>" in ported.text


def test_c_gets_no_header_of_cpp():
    header = "#ifdef __CUDACC__\n#include <cub/cub.cuh>\n#endif\n"
    host = '#include "scan.h"\nint f(void) { return cout; }\n'
    assert port({"host.c": host, "scan.h": header}).text == host
