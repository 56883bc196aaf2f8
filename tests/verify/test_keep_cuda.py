"""`verify`, `run` and `port --verify` in a tree that keeps CUDA, with the real compilers."""

import json

import porter as api
from porter.toolchain import find_nvcc
from porter.verify.flags import Option
from porter.verify.nvidia import Versions, compare_ptx
from porter.verify.units import CompileUnit
from tests.helpers import porter, write_tree

PROGRAM = """\
#include <cassert>
#include <cstdio>
int host_value();
__global__ void k(int* p) {
  *p = warpSize;
  assert(p);
}
int main() {
  int* p;
  cudaMallocManaged(&p, 4);
  k<<<1, 1>>>(p);
  cudaDeviceSynchronize();
  printf("%d %d\\n", *p, host_value());
}
"""
# It would not compile with the runtime's header forced in.
HOST = "// no <<< here\nstruct dim3 { int n; };\nint host_value() { return dim3{7}.n; }\n"


def test_a_port_is_compiled_for_both_vendors_and_described(hip_sdk, nvcc, tmp_path):
    tree = write_tree(tmp_path / "a tree", {"src/main.cu": PROGRAM, "src/host.cpp": HOST})
    reports = ["--report", tmp_path / "r.md", "--report", tmp_path / "r.json"]
    result = porter("port", tree, "--keep-cuda", "--verify", *reports)
    assert result.returncode == 0, result.stderr
    for text in (result.stderr, (tmp_path / "r.md").read_text()):
        assert "Compiled 2 of 2 units" in text and "is unchanged in 1 of 1 unit" in text
    verified = json.loads((tmp_path / "r.json").read_text())["verified"]
    assert verified["ptx"]["same"] == ["src/main.cu"]


def test_run_and_verify_add_the_headers(hip_sdk, tmp_path):
    tree = write_tree(tmp_path / "tree", {"src/main.cu": PROGRAM, "src/host.cpp": HOST})
    write_tree(tree, api.port_paths(tree, keep_cuda=True).files)
    assert porter("run", "main.cu", "host.cpp", cwd=tree / "src").stdout == "32 7\n"
    write_tree(tree, {"src/main.cu": "void f(void* p) { cudaDeviceSynchronize(); cudaFree(p); }\n"})
    result = porter("verify", tmp_path)
    assert "Compiled 1 of 2 units" in result.stderr and result.stderr.count(": error: ") == 1
    assert "`cudaFree` is CUDA's: `porter port` adds it to porter_support/" in result.stderr


def test_only_a_real_difference_in_ptx_is_an_error(nvcc, tmp_path):
    kernel = "namespace {{ __global__ void k(int* p) {{ *p = {}; }} }}\nstatic auto used = k;\n"
    files = {
        "outside.h": "#define OUTSIDE 1\n",
        "tree/moved.cu": '#include "../outside.h"\n' + kernel.format("__LINE__ + sizeof(TEXT)"),
        "tree/deep/changed.cu": "#include <inner.h>\n" + kernel.format("VALUE"),
        "tree/system/inner.h": '#include "../value.h"\n',
        "tree/value.h": "#define VALUE 1\n",
        "tree/rejected.cu": '#include "absent.h"\n',
        "tree/$(touch ran).cu": "",
    }
    root = write_tree(tmp_path, files) / "tree"
    after = {"moved.cu": f"\n{files['tree/moved.cu']}".encode(), "value.h": b"#define VALUE 2\n"}
    text = Option("-D", f'TEXT="$(touch {tmp_path}/ran), b"')
    paths = ["moved.cu", "deep/changed.cu", "rejected.cu", "$(touch ran).cu"]
    units = [
        CompileUnit(path, "hip", [text, Option("-idirafter", f"{root}/system")]) for path in paths
    ]
    (scratch := tmp_path / "scratch").mkdir()
    ptx, findings = compare_ptx(find_nvcc(), units, Versions(root, {}, after), scratch, 2, None)
    assert (ptx.same, ptx.moved, ptx.changed) == (["moved.cu"], ["moved.cu"], ["deep/changed.cu"])
    said = {finding.path: (finding.severity, finding.message) for finding in findings}
    assert said["deep/changed.cu"][0] == "error"
    assert said["rejected.cu"][0] == "note" and "absent.h" in said["rejected.cu"][1]
    assert "$(touch ran).cu" in ptx.not_compared and not (tmp_path / "ran").exists()
    assert (root / "value.h").read_text() == files["tree/value.h"]


def test_with_no_nvcc_but_porters_own_it_says_so(tmp_path):
    script = '#!/bin/sh\nfor last; do :; done\n: >"$last"\n'
    tools = write_tree(tmp_path / "porter_support/bin", {"nvcc": script, "hipcc": script})
    for tool in tools.iterdir():
        tool.chmod(0o755)
    tree = write_tree(tmp_path / "tree", {"main.cu": PROGRAM})
    env = {"PATH": str(tools), "CUDA_HOME": "", "CUDA_PATH": ""}
    result = porter("port", tree, "--keep-cuda", "--verify", "--hipcc", tools / "hipcc", env=env)
    assert result.returncode == 0 and "PTX was not compared: there is no nvcc" in result.stderr
