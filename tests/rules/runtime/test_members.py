from tests.helpers import port


def test_renamed_member_through_a_header():
    files = {
        "main.cu": '#include "job.h"\nvoid f(Job* job) { job->nodes[1].gridDimX = 4; }\n',
        "job.h": "struct Job { CUDA_KERNEL_NODE_PARAMS nodes[2]; };\n",
    }
    assert "job->nodes[1].gridDim.x = 4;" in port(files).text


def test_missing_member_is_an_error():
    ported = port("int f() {\n  cudaDeviceProp p;\n  return p.hostNumaId + p.regsPerBlock;\n}\n")
    assert (ported.codes("error"), ported.lines("no-equivalent")) == (["no-equivalent"], [3])


def test_the_same_member_of_another_type_stays():
    ported = port("void f(cudaResourceDesc d, Options o, int flags) { o.flags = flags; }\n")
    assert ported.codes() == []
