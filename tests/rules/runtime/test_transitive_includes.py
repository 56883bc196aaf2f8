import pytest

from tests.helpers import port


@pytest.mark.parametrize(
    ("header", "code", "added"),
    [
        ("cublas_v2.h", "__nv_bfloat16 b;", "hip/hip_bf16.h"),
        ("cuda_bf16.h", "void f(const half* h);", "hip/hip_fp16.h"),
        ("cusparse.h", "auto h = __float2half(1);", "hip/hip_fp16.h"),
    ],
)
def test_a_lost_header_is_added(header, code, added):
    assert f"#include <{added}>" in port(f"#include <{header}>\n{code}\n").text


def test_a_variable_named_half_needs_nothing():
    assert "fp16" not in port("#include <cusparse.h>\nint f(int half) { return half; }\n").text


def test_a_header_of_the_project_may_bring_it():
    files = {
        "main.cu": '#include <cublas_v2.h>\n#include "types.h"\n__nv_bfloat16 b;\n',
        "types.h": "#include <cuda_bf16.h>\n",
    }
    assert "hip_bf16.h" not in port(files).text
