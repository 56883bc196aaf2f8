from tests.helpers import port


def test_runtime_calls_in_a_kernel_are_errors():
    ported = port(
        "__global__ void k() {\n  cudaDeviceSynchronize();\n}\nvoid f() { cudaFree(0); }\n"
    )
    assert (ported.codes("error"), ported.lines("dynamic-parallelism")) == (
        ["dynamic-parallelism"],
        [2],
    )


def test_error_text_has_a_device_version():
    ported = port("__device__ void say(cudaError_t e) { printf(cudaGetErrorString(e)); }\n")
    assert "printf(porter::errorText(e));" in ported.text
    assert ported.codes() == []
