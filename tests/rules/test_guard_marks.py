from tests.helpers import port


def test_dead_branch_is_marked_once_beside_a_stray_endif():
    text = port(
        "#if __CUDA_ARCH__ >= 800\n#define ASYNC\n#endif\n#endif\n"
        '__device__ void commit() {\n#ifdef ASYNC\n  asm volatile("cp.async.commit_group;\\* ");\n#endif\n}\n'
    ).text
    assert text.count("not taken on AMD") <= 2
    assert "AMD */ /* porter" not in text
