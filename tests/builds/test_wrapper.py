"""`porter_support/bin/nvcc`: against compilers that only record their words, then real ones."""

import shlex

import pytest

from porter.settings import Settings
from porter.support.builds import render_build_files
from porter.tables.builds import FLAGS
from tests.builds.helpers import require, shell, targets_in
from tests.helpers import write_tree

SYSTEMS = ("make", "shell", "cmake", "meson", "autotools", "host:g++")
NVCC = "porter_support/bin/nvcc"
RECORDER = '#!/bin/bash\necho "${0##*/} ${*@Q}"\n'


@pytest.fixture
def tree(tmp_path):
    needs = {f"build:{name}" for name in SYSTEMS}
    files = render_build_files(needs, Settings(keep_cuda=True), lambda _: None)
    files["porter_support/include/cuda_runtime.h"] = "#include <hip/hip_runtime.h>\n"
    files |= {f"fake/bin/{name}": RECORDER for name in ("hipcc", "c++", "g++", "g++-9")}
    write_tree(tmp_path, files | {"cuda-12/include/crt/host_config.h": ""})
    for program in tmp_path.glob("*/bin/*"):
        program.chmod(0o755)
    return tmp_path


def recorded(tree, command, **variables):
    said = shell(f"PATH=$PWD/fake/bin:$PATH; {command}", tree, ROCM_PATH="/rocm", **variables)
    return [shlex.split(line) for line in said.splitlines()]


def holds(words, wanted):
    wanted = shlex.split(wanted)
    return any(words[at : at + len(wanted)] == wanted for at in range(len(words)))


@pytest.mark.parametrize(
    ("given", "wanted", "unwanted"),
    [
        ("-gencode arch=compute_80,code=[sm_80,compute_80]", "--offload-arch=gfx942", "-gencode"),
        ("-arch=gfx1100", "--offload-arch=gfx1100", "--offload-arch=gfx942"),
        ("--std c++11", "-std=c++17", "-std=c++11"),
        ("-std=c++20 -Xcompiler -std=c++14", "-std=c++20", "-std=c++14"),
        ("-Xcompiler -Wall,-Werror,-ffast-math", "-Wall -Xarch_host -ffast-math", "-Werror"),
        (r"""-Xcompiler ',"-g","-DA=b c"'""", "-g '-DA=b c'", "-Xcompiler"),
        (r"""-DA=1,B=2 '-DC=x\,y' '-DD="p,q"'""", """-DA=1 -DB=2 -DC=x,y '-DD="p,q"'""", "-D"),
        ("'-DA=$(touch x) *' -I 'a b'", "'-DA=$(touch x) *' -I 'a b'", "k.o"),
        ("-t0 -Werror all-warnings -o=k.o", "-o k.o", "all-warnings"),
        ("-O0", "-O0 -Xarch_device -O3", "-O1"),
        ("-G", "-g", "-O3"),
        ("-dc", "-fgpu-rdc", "-dc"),
        ("-odir out", "-o out/a.o", "-odir"),
        ("-ccbin=hip-host g++-9", "-x hip a.cu", "g++-9"),
        ("-D__CUDA_NO_HALF_OPERATORS__", "-D__HIP_NO_HALF_OPERATORS__", "-D"),
        ("-I$PWD/cuda-12/include -include mine.h", "-include cuda_runtime.h -include mine.h", "-I"),
        ('"-DA=it\'s,so"', '"-DA=it\'s,so"', "-Dso"),
    ],
)
def test_options(tree, given, wanted, unwanted):
    [command] = recorded(tree, f"{NVCC} -c a.cu {given}")
    assert command[0] == "hipcc"
    assert holds(command, wanted)
    assert unwanted not in command


def test_every_option_of_the_table_is_known(tree):
    dropped = [row.nvcc for row in FLAGS if row.value in ("", ".+") and not row.hip]
    valued = {name for row in FLAGS if row.value for name in row.nvcc}
    given = [f"{name}=1" if name in valued else name for names in dropped for name in names]
    [command] = recorded(tree, f"{NVCC} -c a.cu {' '.join(given)}")
    assert len(given) > 80
    assert set(given).isdisjoint(command)


def test_options_files_and_targets_from_the_environment(tree):
    write_tree(tree, {"o.rsp": '-I"my dir" --use_fast_math\n-DX\n'})
    [command] = recorded(tree, f"{NVCC} -optf o.rsp -c a.cu", HIP_ARCH="gfx90a;gfx1100")
    assert holds(command, "--offload-arch=gfx90a --offload-arch=gfx1100")
    assert holds(command, "-I 'my dir' -DX")
    assert "-fgpu-flush-denormals-to-zero" in command


def test_c_and_cpp_files_go_to_the_host_compiler(tree):
    c, cpp, link = recorded(
        tree, f"{NVCC} -ccbin g++-9 -std=c++14 -lineinfo -lcublas_static a.c b.cpp k.cu -lm"
    )
    assert (c[0], c[-3:]) == ("g++-9", ["-x", "c", "a.c"])
    assert "-std=c++14" not in c
    assert {"-std=c++14", "-D__HIP_PLATFORM_AMD__", f"-I{tree}/porter_support/include"} <= {*cpp}
    assert {"-gline-tables-only", "cuda_runtime.h"}.isdisjoint(cpp)
    assert holds(link, "-x hip k.cu -x none -lm -L/rocm/lib -lhipblas")


def test_a_host_compiler_gets_rocm_in_the_toolkits_place(tree):
    options = "-I$PWD/cuda-12/include -Imine a.cpp -lcudart /opt/cuda/lib64/libcufft.so.11 -lcudnn"
    [command] = recorded(tree, f"PATH=$PWD/porter_support/bin:$PATH g++ {options} ./libcuda.a")
    assert holds(command, f"g++ -I mine a.cpp ./libcuda.a -I{tree}/porter_support/include")
    assert holds(command, "-L/rocm/lib -lamdhip64 -lhipfft")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("", "no input files"),
        ("-c a.cu -o", "-o needs a value"),
        ("-c a.cu b.cu -o c.o", "-o needs exactly one source file"),
        ("-optf gone.rsp", "cannot read the options file gone.rsp"),
        ("-c a.txt", "cannot tell the language of a.txt"),
    ],
)
def test_bad_commands(tree, given, message):
    assert message in shell(f"PATH=$PWD/fake/bin:$PATH {NVCC} {given}", tree, fails=True)


def test_no_rocm(tree):
    said = shell(f"PATH=/usr/bin:/bin ROCM_PATH=/none {NVCC} -c a.cu", tree, fails=True)
    assert "cannot find hipcc" in said


def test_the_version_is_where_builds_look_for_it(tree):
    assert shell(f"{NVCC} --version", tree).endswith("release 12.9, V12.9.0\n")


def test_the_scripts_pass_shellcheck(tree):
    require("shellcheck")
    shell("shellcheck porter_support/bin/* porter_support/hip.sh", tree)


def test_relocatable_code_links_with_and_without_a_device_link(tree, hip_sdk):
    caller = "__device__ int f(); __global__ void k(int* p) { *p = f(); } int main() {}\n"
    write_tree(tree, {"a.cu": caller, "b.cu": "__device__ int f() { return 1; }\n"})
    steps = (
        f"HIP_ARCH=gfx1100 {NVCC} -dc a.cu b.cu",
        f"{NVCC} -lib b.o -o libb.a",
        f"{NVCC} a.o -L. -lb -o direct",
        f"{NVCC} -dlink a.o b.o -o device.o",
        f"{NVCC} device.o a.o b.o -o again",
        f"{NVCC} --host g++ device.o a.o b.o -lcudart -o by_host",
    )
    shell(" && ".join(steps), tree)
    for program in ("direct", "again", "by_host"):
        assert targets_in(tree / program) == ["gfx1100"]


def test_a_library_named_by_its_path_in_the_stand_in(tree):
    [words] = recorded(tree, f"{NVCC} --host g++ a.o $PWD/porter_support/lib64/libcublas_static.a")
    assert "-lhipblas" in words
    assert not any("cublas" in word for word in words)


def test_the_lists_of_gpus(tree):
    said = recorded(tree, f"{NVCC} --list-gpu-arch; {NVCC} --list-gpu-code")
    assert said == [["compute_80"], ["sm_80"]]


@pytest.mark.parametrize("declaration", ["char cudaMalloc ();", '  extern "C" int cudaMalloc ();'])
def test_configure_probes_for_hips_function_in_c_and_cpp(tree, declaration):
    write_tree(tree, {"conftest.cpp": f"/* confdefs.h */\n{declaration}\n"})
    [words] = recorded(tree, f"{NVCC} --host g++ conftest.cpp -lcudart")
    assert "-DcudaMalloc=hipMalloc" in words
