import pytest

from tests.helpers import port

HEAD = "struct S { CUdeviceptr at; int n; } s;\nvoid f(CUdeviceptr p, CUdeviceptr* many, int n) {\n"


def ported(statement):
    result = port(f"{HEAD}{statement}\n}}\n")
    return result.text.splitlines()[-2], result.codes()


@pytest.mark.parametrize(
    ("cuda", "hip"),
    [
        ("g(p + n);", "g(static_cast<char*>(p) + n);"),
        ("g(n * 4 + p);", "g(n * 4 + static_cast<char*>(p));"),
        ("g(s.at + 1);", "g(static_cast<char*>(s.at) + 1);"),
        ("g(many[n] + 1);", "g(static_cast<char*>(many[n]) + 1);"),
        ("g(*many + 1);", "g(static_cast<char*>(*many) + 1);"),
        ("p -= n + 1;", "p = static_cast<char*>(p) - (n + 1);"),
        ("g(p % 256);", "g(reinterpret_cast<size_t>(p) % 256);"),
        ("g((CUdeviceptr)host + 8);", "g((char*)host + 8);"),
    ],
)
def test_offsets(cuda, hip):
    assert ported(cuda) == (hip, [])


@pytest.mark.parametrize(
    "statement",
    [
        "g(many + 1, &p, s.n + 1, p == 0, p && n);",
        "g((float*)p + 1);",
        "{ float* p = h(); g(p + 1); }",
        "g(other.p + 1);",
    ],
)
def test_other_arithmetic_stays(statement):
    assert ported(statement) == (statement, [])


def test_a_closed_block_does_not_hide_the_parameter():
    assert "g(static_cast<char*>(p) + 1);" in ported("{ float* p = h(); } g(p + 1);")[0]


def test_bit_operations_are_an_error():
    assert ported("p = p & ~255;")[1] == ["device-pointer-arithmetic"]


@pytest.mark.parametrize(
    ("cuda", "hip"),
    [
        ("size_t a = p;", "size_t a = (size_t)p;"),
        ("size_t a = 8; p = a;", "size_t a = 8; p = (hipDeviceptr_t)a;"),
        ("auto a = p; s.at = p;", "auto a = p; s.at = p;"),
    ],
)
def test_conversions_with_integers(cuda, hip):
    assert ported(cuda) == (hip, [])
