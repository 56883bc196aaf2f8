import pytest

from tests.helpers import port


def warned(body):
    head = "struct Version { int major; };\nvoid f(cudaDeviceProp prop, Version own, int d) {\n"
    return [line - 2 for line in port(f"{head}{body}\n}}\n").lines("capability-test")]


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("if (prop.major >= 8 || (prop.major == 7 && prop.minor > 0)) g();", [1]),
        ("if ((prop.major << 4) + prop.minor < 0x20) g();", [1]),
        ("int sm = prop.major * 10 + prop.minor;\nif (sm < 70) g();", [2]),
        ("cudaDeviceGetAttribute(&d, cudaDevAttrComputeCapabilityMajor, 0);\ng(d > 6);", [2]),
        ("int a, b;\ncuDeviceComputeCapability(&a, &b, d);\nswitch (a) {}", [3]),
        ("int v;\ncudaRuntimeGetVersion(&v);\nif (v < 11020) g();", [3]),
        ('printf("%d.%d", prop.major, prop.minor);', []),
        ('std::cout << prop.major << "." << static_cast<int>(prop.major);', []),
        ("if (own.major >= 8) g();", []),
    ],
)  # fmt: skip
def test_comparisons_are_warned_of(body, lines):
    assert warned(body) == lines


def test_a_bound_that_every_gpu_of_today_passes_is_a_note():
    text = (
        "bool f(cudaDeviceProp p) {\nif (p.major < 2) return 0;\nif (10 * p.major < 2) return 0;\n"
    )
    findings = port(text + "return p.major >= 6; }\n").findings
    assert [each.severity for each in findings] == ["note", "warning", "warning"]


def test_a_long_stream_of_output_is_no_comparison():
    for pad in range(8):
        chain = " " * pad + " << d" * 50
        assert warned(f"std::cout{chain} << prop.major{chain};") == []
