"""Interrupted and failing writes: each file is wholly old or wholly new, and a rerun finishes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, porter, read_tree, write_tree

FILES = {
    "Makefile": "a: a.cu\n\tnvcc -arch=sm_80 a.cu -o a\n",
    "sum.cuh": """#define WARP_SIZE 32
__device__ float warp_sum(float v) {
  for (int d = WARP_SIZE / 2; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  return v;
}
""",
    "a.cu": """#include "sum.cuh"
__global__ void total(const float* in, float* out) {
  float v = warp_sum(in[threadIdx.x]);
  if (threadIdx.x % WARP_SIZE == 0) atomicAdd(out, v);
}
void run(float* in, float* out) { total<<<1, 256>>>(in, out); cudaDeviceSynchronize(); }
""",
    "big.cu": "void f() { cudaFree(0); }\n" + "// filler\n" * 5000,
}


def porter_after(setup, *arguments):
    """Run porter in a process that `setup` has rigged."""
    program = f"import os, signal, resource\n{setup}\nfrom porter.cli import main\nmain()"
    command = [sys.executable, "-B", "-c", program, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def signal_at_rename(count, name):
    return (
        f"real, left = os.replace, iter(range({count}))\n"
        "def replace(*paths):\n"
        f"    if next(left, None) is None: signal.raise_signal(signal.{name})\n"
        "    real(*paths)\n"
        "os.replace = replace"
    )


def undisturbed(tmp_path, *options):
    tree = write_tree(tmp_path / "undisturbed", FILES)
    porter("port", tree, "--in-place", *options)
    return read_tree(tree)


def assert_whole(tree, finished):
    for name, old in FILES.items():
        assert (tree / name).read_bytes() in (old.encode(), finished[name])


@pytest.mark.parametrize("warp", ["keep", "native"])
def test_kill_before_each_rename(tmp_path, warp):
    finished = undisturbed(tmp_path, "--warp", warp)
    for count in range(len(finished) + 1):
        tree = write_tree(tmp_path / str(count), FILES)
        arguments = ("port", tree, "--in-place", "--warp", warp)
        assert (
            porter_after(signal_at_rename(count, "SIGKILL"), *arguments).returncode
            == -signal.SIGKILL
        )
        assert_whole(tree, finished)
        assert porter(*arguments).returncode == 0
        assert read_tree(tree) == finished


def test_ctrl_c_is_quiet_and_leaves_no_scratch_file(tmp_path):
    tree = write_tree(tmp_path, FILES)
    run = porter_after(signal_at_rename(2, "SIGINT"), "port", tree, "--in-place")
    assert (run.returncode, run.stderr.strip()) == (130, "")
    assert not list(tree.rglob("*.porter-new"))


def test_full_disk_names_the_file_and_spares_the_rest(tmp_path):
    finished = undisturbed(tmp_path)
    tree = write_tree(tmp_path / "tree", FILES)
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))"
    run = porter_after(limit, "port", tree, "--in-place")
    assert run.returncode == 2
    assert "big.cu: File too large" in run.stderr
    assert read_tree(tree) == {**finished, "big.cu": FILES["big.cu"].encode()}
    assert porter("port", tree, "--in-place").returncode == 0
    assert read_tree(tree) == finished


def test_missing_permissions_name_the_file_and_spare_the_rest(tmp_path):
    tree = write_tree(tmp_path, dict.fromkeys(["a.cu", "b.cu", "c.cu"], "cudaStream_t s;\n"))
    (tree / "a.cu").chmod(0o444)
    (tree / "b.cu").chmod(0o000)
    # Root may write anything, unless it gives up the capabilities to.
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    command = [*drop, sys.executable, "-m", "porter", "port", tree, "--in-place"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert run.returncode == 2
    assert "a.cu: Permission denied" in run.stderr
    assert "b.cu:1:1: error: not ported: cannot read it: Permission denied" in run.stderr
    assert "[unreadable-file]" in run.stderr
    assert (tree / "a.cu").read_text() == "cudaStream_t s;\n"
    assert "hipStream_t" in (tree / "c.cu").read_text()


def test_closed_pipe_is_quiet(tmp_path):
    tree = write_tree(tmp_path, {"a.cu": "cudaStream_t s;\n"})
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "porter", "port", tree]
    run = subprocess.run(command, cwd=ROOT, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
def test_patch_to_a_full_disk(tmp_path):
    run = porter(
        "port", write_tree(tmp_path, {"a.cu": "cudaStream_t s;\n"}), "--patch", "/dev/full"
    )
    assert run.returncode == 2
    assert "No space left on device" in run.stderr
