import pytest

from tests.helpers import port


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("__shared__ alignas(alignof(T)) T a[4];", "alignas(alignof(T)) __shared__ T a[4];"),
        ("extern __shared__ alignas(16) char a[];", "alignas(16) extern __shared__ char a[];"),
        ("__device__ __shared__ alignas(8) int a;", "alignas(8) __shared__ int a;"),
        ("alignas(16) __shared__ int a;", "alignas(16) __shared__ int a;"),
        ("__shared__ int a alignas(16);", "__shared__ int a alignas(16);"),
        ("struct alignas(16) S {};", "struct alignas(16) S {};"),
    ],
)
def test_alignas_moves_in_front_of_shared(before, after):
    assert f"{{ {after} }}" in port(f"__global__ void k() {{ {before} }}\n").text
