import pytest

from tests.helpers import port


def codes(statement):
    return port(f"void f(int n) {{ {statement} }}\n").codes()


@pytest.mark.parametrize(
    "statement",
    [
        "g((cublasOperation_t)n);",
        "g(static_cast<cublasFillMode_t>(1));",
        "auto algorithm = cublasGemmAlgo_t(n);",
        "if (mode == CUBLAS_TF32_TENSOR_OP_MATH) g();",
    ],
)
def test_values_that_matter(statement):
    assert codes(statement) == ["enum-value"]


@pytest.mark.parametrize(
    "statement",
    [
        "g((cublasOperation_t)CUBLAS_OP_T, sizeof(cublasOperation_t) * n);",
        "std::vector<cublasOperation_t> all(n); void h(cublasOperation_t);",
        "g((cudaMemcpyKind)n, (cublasStatus_t)n);",
        "if (mode == CUBLAS_DEFAULT_MATH) g(CUBLAS_TF32_TENSOR_OP_MATH);",
    ],
)
def test_values_that_do_not(statement):
    assert codes(statement) == []
