import json

from tests.helpers import porter, write_tree
from tests.reports.helpers import report

TEXT = """\
#include <cublas_v2.h>
#define KERNEL __global__ __launch_bounds__(2 * 128, 2)
__global__ void declared(int n);
template <class T>
KERNEL void sum(const T* __restrict__ in, std::pair<int, T> p, float (*rows)[4], int, int n = 1) {
  __shared__ float part[32];
}
__global__ void stage(void) { __shared__ int flag; extern __shared__ float rest[]; }
__host__ __device__ int twice(unsigned int x) { return 2 * x; }
int host_only(int n) {
  ns::sum<float><<<1, 96>>>(0, {}, 0, 0);
  stage<<<1, n, 100>>>();
  cudaFree(0);
  cudnnCreate(0);
}
"""


def only(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def test_kernels_and_device_functions():
    data = report(TEXT)
    assert only(data["kernels"], "path", "line", "name", "parameters", "launch_bounds") == [
        ("main.cu", 5, "sum", ["in", "p", "rows", None, "n"], [256, 2]),
        ("main.cu", 8, "stage", [], []),
    ]
    assert only(data["kernels"], "shared_bytes", "static_shared_bytes", "dynamic_shared") == [
        (128, 128, False),
        (None, 4, True),
    ]
    assert only(data["device_functions"], "name", "kind", "parameters") == [
        ("twice", "host-device", ["x"])
    ]


def test_launches_are_counted_for_the_first_target():
    keys = ("line", "kernel", "threads", "wavefronts", "shared_bytes")
    assert only(report(TEXT)["launches"], *keys) == [
        (11, "sum", 96, 2, 128),
        (12, "stage", None, None, 104),
    ]
    assert report(TEXT, arch="gfx1100,gfx942")["launches"][0]["wavefronts"] == 3


def test_summary_and_libraries():
    data = report("#include <cuda_runtime.h>\nvoid f() { cudaFree(0); cudnnCreate(0); }\n")
    assert data["summary"]["sites"] == {"automatic": 2, "review": 0, "manual": 1}
    assert only(data["libraries"], "name", "uses", "by_hand") == [
        ("runtime", 2, False),
        ("cudnn", 1, True),
    ]


def test_every_format_in_one_run_that_rewrites_the_files(tmp_path):
    write_tree(tmp_path / "src", {"main.cu": TEXT})
    names = ("r.json", "r.sarif", "r.html", "r.MD")
    done = porter(
        "port", "src", "--in-place", *(f"--report={name}" for name in names), cwd=tmp_path
    )
    assert done.returncode == 1, done.stderr
    assert all("cudnnCreate" in (tmp_path / name).read_text() for name in names)
    data = json.loads((tmp_path / "r.json").read_text())
    assert data["version"] == 1
    assert only(data["files"], "path", "language", "changed") == [("main.cu", "cuda", True)]
    found = only(data["findings"], "path", "line", "column", "code", "severity")
    assert ("main.cu", 14, 3, "no-equivalent", "error") in found


def test_an_unknown_suffix_is_refused_before_any_work(tmp_path):
    write_tree(tmp_path, {"main.cu": TEXT})
    done = porter("port", ".", "--in-place", "--report", "r.txt", cwd=tmp_path)
    assert done.returncode == 2 and ".json, .sarif, .html or .md" in done.stderr
    assert (tmp_path / "main.cu").read_text() == TEXT


def test_kernels_structs_and_layouts_of_python():
    text = """\
from cutlass import cute as c
@c.struct
class Storage:
    flags: int
@c.kernel
def add(a, b):
    tile = c.make_layout((4, 8), stride=(8, 1))
"""
    data = report({"k.py": text})
    assert only(data["kernels"], "line", "name", "kind", "parameters", "shared_bytes") == [
        (6, "add", "cute-kernel", ["a", "b"], None)
    ]
    assert only(data["structs"], "name", "fields") == [("Storage", ["flags"])]
    assert only(data["layouts"], "line", "shape", "stride") == [(7, "(4, 8)", "(8, 1)")]
