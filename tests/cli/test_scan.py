import json

from tests.helpers import porter, read_tree, write_tree

FILES = {
    "a.cu": """\
#include <cuda_runtime.h>
#include <cublas_v2.h>
constexpr int N = 96;
__device__ int twice(int x) { return 2 * x; }
__global__ void __launch_bounds__(N) fill(float* out, int n) { __shared__ float4 tile[N]; }
void run(int n) {
  fill<<<1, N>>>(0, n);
  fill<<<1, n>>>(0, n);
  nvmlInit();
  cudnnCreate(0);
  cudnnDestroy(0);
}
""",
    "util.cpp": "int util() { return 1; }\n",
}


def test_it_says_what_the_port_will_take_and_changes_nothing(tmp_path):
    before = read_tree(write_tree(tmp_path, FILES))
    done = porter("scan", tmp_path)
    assert (done.returncode, done.stderr, read_tree(tmp_path)) == (1, "", before)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    for expected in (
        "1 CUDA 1 to change",
        "1 C/C++",
        "cuBLAS 1 use in 1 file -> hipBLAS",
        "cuDNN 2 uses in 1 file -> MIOpen (by hand)",
        "2 port by themselves (40%)",
        "no-equivalent: 3 errors in 1 file",
        "4 device twice(x)",
        "5 kernel fill(out, n); launch bounds 96; shared memory 1,536 bytes",
        "7 launch fill: 96 threads/block, 2 wavefronts; shared memory 1,536 bytes",
        "8 launch fill: unknown threads/block; shared memory 1,536 bytes",
    ):
        assert expected in lines
    assert [line[:11] for line in lines if " x a.cu" in line] == ["2 x a.cu:10", "1 x a.cu:9:"]
    assert "partial-wavefront" not in done.stdout


def test_options(tmp_path):
    write_tree(tmp_path, FILES)
    assert "3 wavefronts" in porter("scan", tmp_path, "--arch", "gfx1100").stdout
    short = porter("scan", tmp_path, "--summary", "-v").stdout
    assert "fill(out, n)" not in short and "a.cu:7:13: a block of 96 threads" in short
    done = porter("scan", tmp_path, "--exclude", "a.cu")
    assert done.returncode == 0 and "Nothing to port." in done.stdout


def test_a_missing_path(tmp_path):
    done = porter("scan", tmp_path / "absent")
    assert (done.returncode, done.stdout) == (2, "") and "absent" in done.stderr


def test_ptx_listings_are_included(tmp_path):
    listing = """\
.version 8.0
.target sm_80
.visible .entry vote()
{
	vote.sync.ballot.b32 %r1, %p1, -1;
	ret;
}
"""
    done = porter("scan", write_tree(tmp_path, {"k.ptx": listing}))
    _, heading, after = done.stdout.partition("k.ptx (PTX listing)")
    assert heading and "vote" in after and "1  PTX" in done.stdout


def functions_in(folder, files):
    porter("scan", write_tree(folder / "tree", files), "--report", folder / "r.json")
    report = json.loads((folder / "r.json").read_text())
    keys = ("line", "name", "kind", "parameters", "launch_bounds", "shared_bytes")
    found = report["kernels"] + report["device_functions"]
    return [tuple(function[key] for key in keys) for function in found]


def test_the_kernels_of_a_listing_are_listed_with_their_sizes(tmp_path):
    listing = """\
.version 8.0
.extern .func (.param .b32 r) vprintf(.param .b64 a);
.shared .align 4 .b8 table[100];
.extern .shared .align 16 .b8 rest[];
.func (.param .b32 r) _Z4lookv() { .shared .v2 .f32 pairs[2][3]; mov.u32 %r1, table; }
.visible .entry _Z3sumPf(.param .u64 .ptr .align 4 _Z3sumPf_param_0, .param .align 8 .b8 s[16])
.maxntid 32, 4, 1
.minnctapersm 2
{ .shared .align 4 .b8 tile[24]; .shared .u32 one; call.uni (r), _Z4lookv, (); }
.entry sized_by_launch() { mov.u32 %r1, rest; }
.entry unclear() { .shared .b32 a, b; }
"""
    assert functions_in(tmp_path, {"k.ptx": listing}) == [
        (6, "sum", "ptx-kernel", ["param_0", "s"], [128, 2], 24 + 4 + 48 + 100),
        (10, "sized_by_launch", "ptx-kernel", [], [], None),
        (11, "unclear", "ptx-kernel", [], [], None),
        (5, "look", "ptx-device", [], [], 148),
    ]


def test_kernels_in_python_strings_are_listed_at_the_files_own_lines(tmp_path):
    script = '''\
"""Not code: __global__ void described() {}"""
import cupy
whole = cupy.RawKernel(r"""
__device__ int twice(int x) { return 2 * x; }
extern "C" __global__ void add(float* x, int n) { __shared__ float s[64]; }""", "add")
filled = cupy.RawModule(code=f"__global__ void k_{kind}() {{ __shared__ int s[{n}]; }}")
'''
    assert functions_in(tmp_path, {"k.py": script}) == [
        (5, "add", "kernel", ["x", "n"], [], 256),
        (6, "k_...", "kernel", [], [], None),
        (4, "twice", "device", ["x"], [], 0),
    ]
