import pytest

from tests.helpers import port

RUNTIME = "void check(cudaError_t e, const char* file) {}\n"
DRIVER = "void check(const CUresult r, const char *name = 0) {}\n"


@pytest.mark.parametrize("code", [RUNTIME + DRIVER, DRIVER + RUNTIME])
def test_the_drivers_overload_is_switched_off(code):
    ported = port(code)
    assert (
        "types.\nvoid check(const hipError_t r, const char *name = 0) {}\n#endif\n" in ported.text
    )
    assert ported.codes() == ["merged-overload"]


def test_it_stays_when_the_other_may_be_absent():
    ported = port(f"#ifdef WITH_RUNTIME\n{RUNTIME}#endif\n{DRIVER}")
    assert "#if 0" not in ported.text
    assert ported.codes() == ["merged-overload"]


@pytest.mark.parametrize(
    "code",
    [
        RUNTIME + "void check(CUresult r, int line) {}\n",
        f"namespace a {{\n{RUNTIME}}}\nnamespace b {{\n{DRIVER}}}\n",
        RUNTIME + DRIVER.replace("check", "verify"),
    ],
)
def test_overloads_that_still_differ_stay(code):
    ported = port(code)
    assert ("#if 0" in ported.text, ported.codes()) == (False, [])


def test_a_test_for_the_runtime_header_is_always_true():
    code = f"#ifdef __DRIVER_TYPES_H__\n{RUNTIME}#endif\n#ifdef WITH_DRIVER\n{DRIVER}#endif\n"
    assert "#ifdef WITH_DRIVER\n#if 0" in port(code).text
