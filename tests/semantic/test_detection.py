import pytest

from porter.project.index import Project
from porter.settings import Settings
from porter.tables import load_tables
from porter.unit import Unit


def unit(files):
    project = Project.of_texts(files, load_tables())
    return Unit(project.source(next(iter(files))), project, Settings())


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        *((name, "int x;", "cuda") for name in ("a.cu", "A.CU", "a.Cuh", "a.cu.cc", "a.cu.h")),
        *((name, "__global__ void k();", "hip") for name in ("a.hip", "a.hip.cpp", "A.HIP.H")),
        ("a.cpp", "#include <cuda_runtime.h>", "cuda"),
        ("a.c", "void f() { cudaFree(0); }", "cuda"),
        ("a.inl", "__device__ int f();", "cuda"),
        ("a.hpp", "void f() { k<<<1, 1>>>(); }", "cuda"),
        ("a.cpp", "#include <hip/hip_runtime.h>\n__global__ void k();", "hip"),
        ("a.cpp", "#include <hip/hip_runtime.h>\nvoid f() { cudaFree(0); }", "cuda"),
        ("a.cpp", '// cudaMalloc __global__\nauto s = "cudaFree";', "cpp"),
        ("a.h", "int cudaFlushFrame(); int current, curve;", "cpp"),
    ],
)
def test_language(name, text, language):
    assert unit({name: text}).language == language


def test_header_of_a_hip_file_is_hip():
    assert unit({"k.h": "__device__ int f();", "a.hip": '#include "k.h"'}).language == "hip"


def test_programs_of_one_tree_do_not_see_each_other():
    files = {
        "a/k.h": "",
        "a/main.cu": '#define N 4\nconst int M = N * 2;\n#include "k.h"',
        "b/k.h": "",
        "b/main.cu": '#define N 8\n#include "k.h"',
    }
    assert unit(files).semantic.value_at("M + N", 0) == 12


def test_macros_expand_as_text_and_loops_end():
    text = (
        "#define SUM 1 + 2\n#define TWICE(x) (2 * (x))\n#define A B B\n#define B A A\n"
        "const int p = q, q = p;\n#if X\n#define EITHER 1\n#else\n#define EITHER 2\n#endif\n"
    )
    value_at = unit({"a.cu": text}).semantic.value_at
    assert [value_at(e, len(text)) for e in ("SUM * 3", "TWICE(SUM)", "A", "p", "EITHER")] == [
        7,
        6,
        None,
        None,
        None,
    ]
