from tests.helpers import port


def test_second_port_does_not_mark_a_dead_branch_again():
    header = (
        "#if __CUDACC_VER_MAJOR__ >= 11\n"
        "#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800\n"
        "#define ASYNC\n"
        "#endif\n"
        "#endif\n"
        "__device__ void f1() {\n"
        "#ifdef ASYNC\n"
        '  asm volatile("wgmma.fence.sync.aligned;");\n'
        "#endif\n"
        "}\n"
    )
    text = port({"a.cuh": header}).text  # port() checks idempotence
    assert "not taken on AMD" in text
    assert "AMD */ /* porter" not in text
