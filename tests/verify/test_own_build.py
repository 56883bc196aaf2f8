"""`porter verify --build`, and where plain `verify` must agree with it."""

import json
import re

import pytest

from porter.verify.diagnostics import read_errors
from tests.builds.helpers import require
from tests.helpers import porter, write_tree

RUNTIME = "#include <hip/hip_runtime.h>\n"
KERNEL = RUNTIME + "__global__ void k() {}\n"
CALLER = RUNTIME + "__device__ int twice(int);\n__global__ void k(int* p) { *p = twice(1); }\n"


def verify(folder, files, *options):
    result = porter("verify", write_tree(folder, files), *options)
    found = re.findall(r"(?m)^(\S[^:]*:\d+):\d+: \w+: .* \[([\w-]+)\]$", result.stderr)
    return result.returncode, found, result.stderr


def test_a_build_that_succeeds_names_the_kernels_that_it_left_out(hip_sdk, tmp_path):
    files = {
        "src/Makefile": "all:\n\tcp old.cu old.hip\n\thipcc --offload-arch=gfx90a -c 'a b.cu' old.hip\n",
        "src/a b.cu": '#include "part.cu"\n#if 0\n#include "unused.cu"\n#endif\n',
        "src/part.cu": KERNEL,
        "src/old.cu": KERNEL,
        "src/unused.cu": KERNEL,
        "src/host.cu": "int x;\n",
    }
    report = tmp_path / "r.json"
    status, found, said = verify(tmp_path / "t", files, "--build=make -C src", "--report", report)
    assert (status, found) == (0, [("src/unused.cu:2", "kernels-not-compiled")])
    assert "succeeded. It gave the HIP compiler 2 units for gfx90a." in said
    verified = json.loads(report.read_text())["verified"]
    assert verified["build"] == {"passed": True, "targets": ["gfx90a"]}


def test_errors_of_both_compilers_come_at_the_users_lines(hip_sdk, tmp_path):
    files = {
        "gpu/k.cu": "\nint x = absent;\n",
        "gpu/later.cu": KERNEL,
        "host/h.cpp": '#include "h.h"\n',
        "host/h.h": "#include <utility>\nstruct S { S(S&) = delete; };\nvoid f(S& s) { std::exchange(s, 1); }\n",
    }
    build = "(cd host; g++ -c h.cpp); cd gpu; hipcc -c k.cu"
    status, found, _ = verify(tmp_path, files, "--build", build)
    assert status == 1
    assert set(found) == {("gpu/k.cu:2", "compile-error"), ("host/h.h:3", "compile-error")}


def test_kernels_that_cmake_skips_are_named_beside_the_link_error(hip_sdk, tmp_path):
    require("cmake")
    files = {
        "CMakeLists.txt": "project(p CXX)\nadd_executable(app main.cpp k.cu)\n",
        "main.cpp": "void launch();\nint main() { launch(); }\n",
        "k.cu": KERNEL + "void launch() { k<<<1, 1>>>(); }\n",
    }
    status, found, _ = verify(tmp_path, files, "--build", "cmake -B b && cmake --build b")
    assert (status, found) == (1, [("k.cu:2", "kernels-not-compiled"), ("k.cu:3", "link-error")])


def test_a_tree_that_keeps_cuda_is_built_for_amd(hip_sdk, tmp_path):
    write_tree(tmp_path, {"Makefile": "k.o:\n\tnvcc -c k.cu\n", "k.cu": "__global__ void k() {}\n"})
    porter("port", tmp_path, "--keep-cuda", "--in-place")
    status, found, said = verify(tmp_path, {}, "--build=make", "--arch=gfx1100")
    assert (status, found) == (0, []) and "1 unit for gfx1100" in said
    assert "if it was up to date" in verify(tmp_path, {}, "--build=make")[2]


def test_a_file_that_the_stand_in_had_to_retry_is_reported(hip_sdk, tmp_path):
    broken = "template <class T> __device__ int f(T) { return nothing; }\n"
    recipes = ["-c late.cu 2>/dev/null", "-c sound.cu", "-c made.cu"]
    files = {
        "Makefile": "all:\n\tcp late.cu made.cu\n" + "".join(f"\tnvcc {r}\n" for r in recipes)
        + "used:\n\tnvcc -c used.cu\n",
        "late.cu": broken,
        "sound.cu": "__device__ int x;\n",
        "used.cu": broken + "__device__ int g() { return f(1); }\n",
    }  # fmt: skip
    porter("port", write_tree(tmp_path, files), "--keep-cuda", "--in-place")
    status, found, said = verify(tmp_path, {}, "--build=make", "-v")
    assert (status, [place for place, _ in found]) == (0, ["Makefile:1", "late.cu:1"])
    assert {code for _, code in found} == {"templates-read-late"} and "made.cu compiled" in said
    assert verify(tmp_path, {}, "--build=make used")[:2] == (1, [("used.cu:1", "compile-error")])


def test_a_build_that_asks_for_late_templates_itself_is_left_alone(hip_sdk, tmp_path):
    build = "--build=hipcc -fdelayed-template-parsing -c k.cu"
    assert verify(tmp_path, {"k.cu": KERNEL}, build)[:2] == (0, [])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--build=echo fine; echo Error: no Boost; exit 3"], "status 3: Error: no Boost"),
        (["--build=false"], "said nothing"),
        (["--build=sleep 600", "--timeout=0.1"], "took more than 0.1 seconds"),
    ],
)
def test_any_other_failure_is_a_finding(hip_sdk, tmp_path, options, said):
    report = tmp_path / "r.sarif"
    status, found, output = verify(tmp_path / "t", {"a.txt": ""}, *options, "--report", report)
    assert (status, found) == (1, [(".:1", "build-failed")]) and said in output
    assert "build-failed" in report.read_text()


@pytest.mark.parametrize("options", [["--build= "], ["--build=touch ran", "-DX"]])
def test_options_that_a_build_would_not_get_are_refused(hip_sdk, tmp_path, options):
    assert verify(tmp_path, {"a.cu": ""}, *options)[0] == 2
    assert not (tmp_path / "ran").exists()


def test_hidden_kernels_are_reported_unless_the_build_turns_them_on(hip_sdk, tmp_path):
    files = {"a.cu": RUNTIME + "#ifdef USE_GPU\n__global__ void k() { absent(); }\n#endif\n"}
    status, found, said = verify(tmp_path, files)
    assert (status, found) == (0, [("a.cu:3", "kernels-not-compiled")])
    assert "`#ifdef USE_GPU` hides" in said
    lists = 'option(GPU "" ON)\nif(NOT GPU)\nelse()\nadd_definitions(-DUSE_GPU)\nendif()\n'
    assert verify(tmp_path, {"CMakeLists.txt": lists})[:2] == (1, [("a.cu:3", "compile-error")])
    assert verify(tmp_path, {}, "-Dabsent()=")[:2] == (0, [])


def test_a_host_file_is_checked_as_its_compiler_sees_it(hip_sdk, tmp_path):
    files = {
        "Makefile": "%.o: %.cpp\n\t$(CXX) -c $<\n",
        "old.cpp": "long n; int a[] = {n}; typeof(n) f() { register int i = 0; return i; }\n",
        "api.cpp": RUNTIME + "#ifdef __HIPCC__\n#error\n#endif\nint x = __lane_id();\n",
    }
    assert verify(tmp_path, files)[:2] == (1, [("api.cpp:5", "compile-error")])


def test_the_host_compiler_reads_a_port_that_is_not_written(hip_sdk, tmp_path):
    files = {
        "Makefile": "%.o: %.cpp\n\t$(CXX) -Iinc -c $<\n",
        "a.cpp": "#include <h.h>\nint x = absent;\n",
        "inc/h.h": "#include <cuda_runtime.h>\ncudaError_t e = cudaSuccess;\n",
    }
    said = porter("port", write_tree(tmp_path, files), "--verify").stderr
    assert re.findall(r"(?m)^(\S+): error", said) == ["a.cpp:2:9"]


def test_relocatable_code_is_linked(hip_sdk, tmp_path):
    files = {"Makefile": "%.o: %.cu\n\thipcc -fgpu-rdc -c $<\n", "a.cu": CALLER}
    assert verify(tmp_path, files)[:2] == (1, [("a.cu:2", "link-error")])
    files["b.cu"] = "__attribute__((device)) int twice(int x) { return 2 * x; }\n"
    assert verify(tmp_path, files)[:2] == (0, [])


def test_an_option_that_porter_cannot_work_out_is_no_fault_of_the_port(hip_sdk, tmp_path):
    files = {
        "Makefile": "ifdef BIG\nF = -DSIZE=8\nendif\n%.o: %.cu\n\thipcc $(F) $(shell dep-config) -c $<\n",
        "a.cu": "#include <dep.h>\n",
        "b.cu": "int x = SIZE;\n",
    }
    status, found, said = verify(tmp_path, files)
    assert (status, found) == (0, [("a.cu:1", "option-unknown"), ("b.cu:1", "option-unknown")])
    assert "Compiled 0 of 2" in said
    assert verify(tmp_path, {"a.cu": "#include <cudnn.h>\n"})[1][0] == ("a.cu:1", "compile-error")


@pytest.mark.parametrize(
    ("test", "options", "code"),
    [
        ("#ifdef SAVE", [], "option-unknown"),
        ("#if SAVE > 0", [], "option-unknown"),
        ("#ifdef NOBODY_SETS", [], "compile-error"),
        ("#ifndef SAVE", ["-DSAVE"], "compile-error"),
    ],
)
def test_a_name_that_a_switch_of_the_build_declares(hip_sdk, tmp_path, test, options, code):
    files = {
        "Makefile": "all: F += -DSAVE\nall: a.o\n%.o: %.cpp\n\t$(CXX) $(F) -c $<\n",
        "save.h": f"{test}\nvoid save();\n#endif\n",
        "a.cpp": '#include "save.h"\nvoid f() { save(); }\n',
    }
    assert verify(tmp_path, files, *options)[1] == [("a.cpp:2", code)]


def test_gccs_includes_are_read_innermost_first():
    [error] = read_errors(
        "In file included from b.h:2,\n                 from a.cpp:1:\nc.h:3:4: error: no\n"
    )
    assert [place.file for place in error.places] == ["c.h", "b.h", "a.cpp"]
