import pytest

from tests.helpers import port

CODE = "shared-memory-limit"


def warnings(files, **settings):
    return [f for f in port(files, **settings).findings if f.code == CODE]


def program(static, launch):
    return f"__global__ void k() {{ {static} }}\nvoid f(int n) {{\n{launch}\n}}\n"


def test_static_arrays_are_reported_once_at_the_kernel():
    (found,) = warnings(program("__shared__ double a[96][96];", "k<<<1, 64, 16>>>();"))
    assert (found.line, found.severity) == (1, "warning")
    assert "`k` asks for 73,728 bytes" in found.message


def test_static_and_dynamic_add_up_across_files():
    files = {
        "main.cu": '#include "k.cuh"\nvoid f() { k<<<1, 64, 40 << 10>>>(); }\n',
        "k.cuh": "__global__ void k() { __shared__ float4 a[2048]; }\n",
    }
    (found,) = warnings(files)
    assert (found.path, found.line) == ("main.cu", 2)
    assert "73,728 bytes of shared memory (32,768 static, 40,960 dynamic)" in found.message


def test_a_lower_bound_is_enough():
    (found,) = warnings(program("__shared__ Other a[4];", "k<<<1, 64, 70000>>>();"))
    assert "at least 70,000 bytes" in found.message


def test_only_the_large_instance_of_a_template():
    text = "template <class T, int N>\n" + program(
        "__shared__ T a[N];", "k<float, 16384><<<1, 64>>>();\nk<double, 16384><<<1, 64>>>();"
    )
    assert [found.line for found in warnings(text)] == [5]


def test_a_raised_limit_counts_unless_the_launch_is_reported():
    raised = "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 98304);\n"
    assert [f.line for f in warnings(program("", raised + "k<<<1, 64, n>>>();"))] == [3]
    assert [f.line for f in warnings(program("", raised + "k<<<1, 64, 98304>>>();"))] == [4]


def test_the_smallest_target_decides():
    text = program("", "k<<<1, 64, 100000>>>();")
    assert warnings(text, arch="gfx950") == []
    assert "gfx942 gives a block 65,536" in warnings(text, arch="gfx950,gfx942")[0].message


@pytest.mark.parametrize(
    ("static", "launch"),
    [
        ("__shared__ float a[16384];", "k<<<1, 64>>>();"),
        ("", "k<<<1, 64, 65536>>>();"),
        ("", "k<<<1, 64, n * 100000>>>();"),
        ("", "int bytes = 100000; if (n) bytes = 100; k<<<1, 64, bytes>>>();"),
        ("\n#ifdef A\n__shared__ int a[10000];\n#else\n__shared__ int a[9000];\n#endif\n", ""),
        ("float local[100000];", ""),
    ],
)
def test_left_alone(static, launch):
    assert warnings(program(static, launch)) == []
