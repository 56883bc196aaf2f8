"""`porter verify` and `porter port --verify`, with the real compiler."""

import json
import re

import pytest

from tests.helpers import porter, read_tree, write_tree

RUNTIME = "#include <hip/hip_runtime.h>\n"
# This spares the runtime header, which takes a second to compile.
DEVICE = "__attribute__((device))"


def errors(result):
    return re.findall(r"(?m)^(\S[^:]*:\d+):\d+: error: (.*) \[([\w-]+)\]$", result.stderr)


def test_errors_come_once_at_the_users_lines(hip_sdk, tmp_path):
    tree = {
        "good.hip": '#include "part.cu"\n#include "lib/answer.h"\nint x = ANSWER + twice(GIVEN);\n',
        "part.cu": "int twice(int v) { return v * GIVEN; }\nextern int x;\n",
        "include/lib/answer.h": "#define ANSWER 42\n",
        "one.cu": '#include "shared.h"\n',
        "two.cu": '#include "shared.h"\n',
        "shared.h": "\n/* é */ cudaStream_t stream;\n",
        "library.cu": "#include <utility>\nstruct S { S(S&) = delete; };\n"
        "void f(S& s) {\n  std::exchange(s, 1);\n}\n",
        "ptx.cu": RUNTIME + '__global__ void k() { asm volatile("membar.gl;"); }\n',
        "wide.cu": "#ifdef __gfx1100__\n#error no\n#endif\n",
        "host.c": "int main(void) { int new = 0; return new; }\n",
    }
    report = tmp_path / "report.json"
    folder = write_tree(tmp_path / "a tree", tree)
    result = porter("verify", folder, "--arch", "gfx942,gfx1100", "-DGIVEN=2", "--report", report)
    found = {place: message for place, message, _ in errors(result)}
    assert [place for place, *_ in errors(result)] == [
        "library.cu:4",
        "ptx.cu:2",
        "shared.h:2",
        "wide.cu:2",
    ]
    assert "(in " in found["library.cu:4"]
    assert "AMD GPUs do not run PTX" in found["ptx.cu:2"]
    assert "hipStream_t" in found["shared.h:2"] and "only" not in found["shared.h:2"]
    assert found["wide.cu:2"] == "for gfx1100 only: no"
    assert "Compiled 2 of 7 units" in result.stderr
    assert (result.returncode, result.stdout) == (1, "")
    reported = json.loads(report.read_text())["findings"]
    assert [(f["path"], f["line"], f["column"]) for f in reported][2] == ("shared.h", 2, 9)


def test_device_code_of_another_unit_needs_separate_compilation(hip_sdk, tmp_path):
    tree = {
        "a.cu": RUNTIME + "__device__ int other();\n__global__ void k(int* p) { *p = other(); }\n",
        "b.cu": f'{DEVICE} int other() {{\n  asm volatile("membar.gl;");\n  return 1;\n}}\n',
    }
    write_tree(tmp_path, tree)
    [(place, message, _)] = errors(porter("verify", tmp_path / "a.cu"))
    assert place == "a.cu:2" and "-fgpu-rdc" in message
    write_tree(tmp_path, {"Makefile": "%.o: %.cu\n\t$(CC) -fgpu-rdc -c $<\n"})
    assert [place for place, *_ in errors(porter("verify", tmp_path))] == ["b.cu:2"]


def test_a_database_of_the_cuda_build_is_followed_into_the_port(hip_sdk, tmp_path):
    original = tmp_path / "gone"
    command = f"nvcc -gencode arch=compute_80,code=sm_80 -I{original}/new -DN=3 -c ../main.cu"
    entry = {"directory": f"{original}/build", "command": command, "file": "../main.cu"}
    tree = {
        "main.cu": "#include <version.h>\nstatic_assert(VERSION == 2 && N == 3);\n",
        "a/version.h": "#define VERSION 1\n",
        "new/version.h": "#define VERSION 2\n",
        "unbuilt.cpp": "#include <windows.h>\n",
        "build/compile_commands.json": json.dumps([entry]),
    }
    result = porter("verify", write_tree(tmp_path / "port", tree))
    assert (result.returncode, result.stderr) == (0, "Compiled 1 of 1 unit for gfx942.\n")


BROKEN = """\
#include <cuda_runtime.h>
#include <cuda_runtime_api.h>
#include "../outside.h"
__global__ void k(int* p) { *p = __shfl_xor_sync(~0u, *p, OUTSIDE); }
void run(int* p) {
  cudaMalloc(&p, 4); cudaMemset(p, 0, missing);
  k<<<1,
      32>>>(p +
            absent);
}
"""


def test_port_gives_the_original_lines_and_writes_nothing_more(hip_sdk, tmp_path):
    write_tree(tmp_path, {"src/main.cu": BROKEN, "outside.h": "#define OUTSIDE 1\n"})
    before = read_tree(tmp_path)
    result = porter("port", tmp_path / "src", "--verify", "--launch", "ggl")
    assert re.findall(r"(?m)^main.cu:(\d+:\d+): error", result.stderr) == ["6:39", "9:13"]
    assert "cudaMemset(p, 0, missing)" in result.stderr
    assert result.stdout == porter("port", tmp_path / "src", "--launch", "ggl").stdout
    assert (result.returncode, read_tree(tmp_path)) == (1, before)


@pytest.mark.parametrize("mode", [["-o", "out"], ["--in-place"], ["--patch", "p"], ["-o", "-"]])
def test_port_verifies_with_every_kind_of_output(hip_sdk, tmp_path, mode):
    write_tree(tmp_path, {"src/a.cpp": "#include <cuda_runtime_api.h>\n\nint x = cudaSuccess + y;"})
    result = porter("port", "src/a.cpp", "--verify", *mode, "--report", "r.json", cwd=tmp_path)
    [finding] = json.loads((tmp_path / "r.json").read_text())["findings"]
    assert (finding["line"], finding["column"], finding["code"]) == (3, 23, "compile-error")
    assert result.returncode == 1


def test_port_verifies_standard_input(hip_sdk):
    result = porter("port", "-", "--verify", "-DN=1", stdin="__global__ void k(int* p) { *p = N; }")
    assert result.returncode == 0 and "Compiled 1 of 1 unit" in result.stderr


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo out of luck; exit 3", "ended with status 3: out of luck"),
        ("kill -9 $$", "killed by signal 9"),
        ("exit 0", "wrote no object file"),
        ("sleep 600", "took more than 1 seconds"),
    ],
)
def test_a_failure_without_an_error_is_still_a_finding(tmp_path, script, said):
    write_tree(tmp_path, {"src/a.hip": "int x;\n", "bin/hipcc": f"#!/bin/sh\n{script}\n"})
    (tmp_path / "bin/hipcc").chmod(0o755)
    limit = 1 if "sleep" in script else 0
    result = porter(
        "verify", tmp_path / "src", "--timeout", limit, env={"ROCM_PATH": str(tmp_path)}
    )
    [(place, message, code)] = errors(result)
    assert (place, code, result.returncode) == ("a.hip:1", "compiler-failed", 1)
    assert said in message


@pytest.mark.parametrize("command", [["verify"], ["port", "--verify", "--in-place"]])
def test_without_a_compiler_it_says_how_to_get_one(tmp_path, command):
    before = read_tree(write_tree(tmp_path, {"a.cu": "cudaError_t e;\n"}))
    result = porter(*command, tmp_path, env={"PATH": "", "ROCM_PATH": "", "HIP_PATH": ""})
    assert result.returncode == 2 and "Install ROCm" in result.stderr
    assert read_tree(tmp_path) == before


def test_a_tree_with_no_source_does_not_pass(hip_sdk, tmp_path):
    result = porter("verify", write_tree(tmp_path, {"README": "hello"}))
    assert result.returncode == 2 and "no source file" in result.stderr
