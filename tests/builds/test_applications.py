"""The plain port of builds as applications write them, and their life after it."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from porter.analysis.builds import flags
from porter.tables.builds import FLAGS
from tests.builds.helpers import require, shell, targets_in
from tests.helpers import ROOT, port, porter, write_tree

KERNEL = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"
PROJECT = "cmake_minimum_required(VERSION 3.21)\nproject(p CXX CUDA)\n"
FIND_CUDA = "cmake_minimum_required(VERSION 3.21)\nproject(p CXX)\nfind_package(CUDA REQUIRED)\n"
CMAKE = "cmake -B b && cmake --build b && cp b/app ."
RELAXED = "-fno-hip-fp32-correctly-rounded-divide-sqrt"
BUILDS = {
    "nvcc in one branch": {
        "Makefile": "ifdef WIN\nCXX = nvcc\nendif\napp:\n\t$(CXX) -c h.cpp\n\tnvcc k.cu -o app\n",
        "h.cpp": "",
    },
    "device link in an archive": {
        "Makefile": "app:\n\tnvcc -dc k.cu\n\tnvcc -dlink k.o -o d.o\n\tar rcs libk.a k.o d.o\n"
        "\tg++ -o app -L. -lk -lcudart\n"
    },
    "OpenMP linked by g++": {
        "Makefile": "app:\n\tnvcc -Xcompiler -fopenmp -c k.cu\n\tg++ -fopenmp k.o -o app -lcudart\n",
        "k.cu": KERNEL + "void f(int& n) {\n#pragma omp parallel\nn = 1;\n}\n",
    },
    "sources that the shell lists, under a suffix of the project's": {
        "Makefile": "app:\n\tcp h.cpp.gpu h.cpp\n\tnvcc -c k.cu\n"
        "\tg++ $(shell echo h.cpp) k.o -o app -lcudart\n",
        "h.cpp.gpu": "#include <cuda_runtime.h>\nvoid f() { cudaFree(0); }\n",
    },
    "warnings as errors in Make": {
        "Makefile": "app: h.o\n\tnvcc k.cu h.o -o app\nh.o: h.cpp\n\tg++ -Werror -c h.cpp\n",
        "h.cpp": "#include <cuda_runtime.h>\nvoid f() { cudaFree(0); }\n",
    },
    "warnings as errors in CMake": {
        "CMakeLists.txt": PROJECT + "find_package(CUDAToolkit)\nadd_executable(app k.cu h.cpp)\n"
        "target_link_libraries(app CUDA::cudart)\n"
        "target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Werror>)\n",
        "h.cpp": "#include <cuda_runtime.h>\nvoid f() { cudaFree(0); }\n",
    },
    "an old standard, and an interface": {
        "CMakeLists.txt": PROJECT + "set(CMAKE_CXX_STANDARD 11)\nadd_library(i INTERFACE)\n"
        "set_target_properties(i PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 75 80 86)\n"
        "add_executable(app k.cu)\n",
        "k.cu": KERNEL + "static_assert(__cplusplus >= 201703L);\n",
    },
    "sources from a module": {
        "CMakeLists.txt": PROJECT + "include(m/a.cmake)\ninclude(m/b.cmake)\n",
        "m/a.cmake": "set(kernels k.cu)\n",
        "m/b.cmake": "add_executable(app ${kernels})\n",
    },
    "options that a function puts together": {
        "CMakeLists.txt": PROJECT
        + 'function(give a b)\nset(CMAKE_CUDA_FLAGS "${a}${b}" PARENT_SCOPE)\n'
        'endfunction()\ngive("-Xcompiler=" -Wall)\nadd_executable(app k.cu)\n'
    },
    "Thrust in a file for g++, under Make": {
        "Makefile": "app:\n\tnvcc -c k.cu\n\tg++ -flto -c h.cpp\n\tg++ k.o h.o -o app -lcudart\n",
        "h.cpp": '#include "h.h"\n',
        "h.h": "#include <thrust/complex.h>\nthrust::complex<float> z;\n",
    },
    "Thrust in a file for g++, under CMake": {
        "CMakeLists.txt": PROJECT + "add_executable(app k.cu h.cpp)\n",
        "h.cpp": "#include <thrust/host_vector.h>\nthrust::host_vector<int> v;\n",
    },
    "Thrust's OpenMP system": {
        "Makefile": "app:\n\tnvcc -Xcompiler -fopenmp k.cu h.cpp -o app\n",
        "h.cpp": "#include <thrust/fill.h>\n#include <thrust/system/omp/execution_policy.h>\n"
        "void f(int* p) { thrust::fill(thrust::omp::par, p, p + 9, 1); }\n",
    },
    "a default for the architecture, and CUB's host helpers": {
        "Makefile": "app:\n\tnvcc k.cu -o app\n",
        "k.cu": "#include <cub/util_device.cuh>\n#ifndef __CUDA_ARCH__\n#define __CUDA_ARCH__ 0\n#endif\n"
        "__global__ void arch(int* p) { *p = __CUDA_ARCH__; }\n"
        "void f() { cub::SwitchDevice on(cub::DeviceCount() - 1); cub::SyncStream(0); }\n" + KERNEL,
    },
    "the toolkit's header by its path, in a header that the build copies": {
        "Makefile": "app:\n\tmkdir include; cp src/a.h include\n\tg++ -c src/h.cpp\n"
        "\tnvcc k.cu h.o -o app\n",
        "src/a.h": '#include "/usr/local/cuda-10.1/include/cuda_runtime.h"\ncudaStream_t s();\n',
        "src/h.cpp": '#include "../include/a.h"\n',
    },
    "C++ files as CUDA, under a switch": {
        "Makefile": "app:\n\tnvcc -DMY_CUDA -x cu k.cu h.cpp g.cpp -o app\n",
        "a.h": "#ifdef MY_CUDA\ncudaError_t e();\n#endif\n",
        "b.h": "struct S {\n#ifdef MY_CUDA\n__host__ __device__ int f();\n#else\nint f();\n#endif\n};\n",
        "h.cpp": '#include "a.h"\n',
        "g.cpp": '#include "b.h"\nint S::f() { return 1; }\n#ifdef MY_CUDA\ncudaError_t x;\n#endif\n',
    },
    "names that HIP takes": {
        "Makefile": "app:\n\tnvcc k.cu names.cu -o app\n",
        "names.cu": (ROOT / "golden/language/taken-names/input/main.cu").read_text(),
    },
    "the system's own include folder": {
        "CMakeLists.txt": PROJECT
        + "include_directories(SYSTEM /usr/include)\nadd_executable(app k.cu)\n",
    },
    "names that std takes": {
        "Makefile": "app:\n\tnvcc k.cu names.cu -o app\n",
        "names.cu": (ROOT / "golden/language/standard-names/input/main.cu").read_text(),
    },
    "kernels that OpenCL shares": {
        "Makefile": "app:\n\tnvcc k.cu -o app\n",
        "k.cu": '#include "core.cl"\n' + KERNEL,
        "core.cl": "#ifdef __NVCC__\n#define __kernel __global__\n#endif\n__kernel void core() {}\n",
    },
    "symbol copies with a stream for each thread": {
        "Makefile": "app:\n\tnvcc --default-stream per-thread k.cu -o app\n",
        "k.cu": (ROOT / "golden/api/per-thread-stream/input/main.cu").read_text(),
    },
    "templates": {
        "Makefile": "app:\n\tnvcc k.cu more.cu -o app\n",
        "more.cu": (ROOT / "golden/language/templates/input/main.cu").read_text(),
    },
    "OpenMP among C++'s options, and CUDA first": {
        "CMakeLists.txt": PROJECT.replace("CXX CUDA", "CUDA CXX")
        + "add_executable(app k.cu h.cpp)\n"
        'set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} -fopenmp")\n',
        "h.cpp": "void f(int& n) {\n#pragma omp parallel\nn = 1;\n}\n",
    },
    "CUDA first": {
        "CMakeLists.txt": PROJECT.replace("CXX CUDA", "CUDA CXX")
        + "find_package(CUDAToolkit REQUIRED)\nadd_executable(app k.cu)\n",
    },
    "a macro that FindCUDA passes on": {
        "CMakeLists.txt": FIND_CUDA
        + 'set(CMAKE_CXX_FLAGS "-DWIDE")\ncuda_add_executable(app k.cu)\n',
        "k.cu": "#ifndef WIDE\n#error lost\n#endif\n" + KERNEL,
    },
    "Thrust's package, and a probe": {
        "CMakeLists.txt": FIND_CUDA + "set(Thrust_DIR /usr/local/cuda/lib/cmake/thrust)\n"
        "find_package(Thrust 2.0 REQUIRED CONFIG)\nthrust_create_target(Thrust)\n"
        "try_compile(works ${CMAKE_BINARY_DIR} ${CMAKE_SOURCE_DIR}/probe.cpp\n"
        "  CMAKE_FLAGS -DLINK_LIBRARIES=${CUDA_CUDART_LIBRARY})\n"
        "cuda_add_executable(app k.cu)\ntarget_link_libraries(app Thrust)\n",
        "probe.cpp": "int main() {}\n",
    },
    "a macro named like a parameter of HIP's": {
        "Makefile": "app:\n\tg++ -c h.cpp\n\tnvcc k.cu h.o -o app\n",
        "h.cpp": "#define pi 3.14\n#include <cuda_runtime.h>\ndouble turn = 2 * pi;\n",
    },
    "options that Make joins": {
        "Makefile": "comma := ,\nF = -O1 -Wall\napp:\n"
        "\tnvcc --compiler-options $(subst $() ,$(comma),$(F)) k.cu -o app\n",
    },
    "nvcc's version, in a makefile with a number": {
        "Makefile": "app:\n\t$(MAKE) -f makefile11\n",
        "makefile11": "V := $(shell nvcc --version | grep -o 'release [0-9]*')\n"
        'app:\n\ttest "$(V)" = "release 12"\n\tnvcc k.cu -o app\n',
    },
    "a toolkit in the home folder": {
        "Makefile": "CUDAHOME = $(HOME)/cuda\napp:\n\t$(CUDAHOME)/bin/nvcc k.cu -o app\n"
    },
    "a stand-in for __align__, in C": {
        "Makefile": "app:\n\tgcc -c h.c\n\tnvcc k.cu h.o -o app\n",
        "h.c": '#include <cuda_runtime_api.h>\n#include "v.h"\nstruct pair p;\n',
        "v.h": "#if !defined(__VECTOR_TYPES_H__) && !defined(__CUDACC__)\n#define __align__(n)\n#endif\n"
        "struct __align__(8) pair { float x, y; };\n",
    },
    "a space in a name": {
        "CMakeLists.txt": PROJECT + 'add_executable(app "a b/k.cu")\n',
        "a b/k.cu": KERNEL,
    },
    "CUDA if there is any": {
        "CMakeLists.txt": PROJECT.replace(" CUDA", "") + "include(CheckLanguage)\n"
        "check_language(CUDA)\nif(CMAKE_CUDA_COMPILER)\nenable_language(CUDA)\n"
        "add_executable(app k.cu)\nendif()\n"
    },
    "FindCUDA's objects, in an exported target": {
        "CMakeLists.txt": FIND_CUDA
        + "cuda_compile(objects k.cu)\nadd_library(l STATIC ${objects} h.cpp)\n"
        "target_include_directories(l PUBLIC ${CUDA_INCLUDE_DIRS})\n"
        "install(TARGETS l EXPORT e)\ninstall(EXPORT e DESTINATION d)\n"
        "add_executable(app h.cpp)\ntarget_link_libraries(app l ${CUDA_LIBRARIES})\n",
        "k.cu": "#include <thrust/version.h>\n" + KERNEL,
        "h.cpp": "",
    },
}


@pytest.mark.parametrize("keep_cuda", [False, True])
@pytest.mark.parametrize("files", BUILDS.values(), ids=BUILDS)
def test_it_builds_with_its_kernels(files, keep_cuda, tmp_path, hip_sdk):
    require("make", "cmake")
    ported = port({"k.cu": KERNEL} | files, keep_cuda=keep_cuda)
    assert ported.codes("error") == []
    shell("make" if "Makefile" in files else CMAKE, ported.write(tmp_path), USE_HIP="1")
    assert targets_in(tmp_path / "app") == ["gfx942"]


def test_every_option_of_nvcc_has_a_row_or_is_clangs_too(nvcc, hip_sdk, tmp_path):
    said = subprocess.run([nvcc, "--help"], capture_output=True, text=True, check=True).stdout
    options = {
        o for pair in re.findall(r"(?m)^(--[\w-]+).*?(?:\((-[\w-]+)\))? *$", said) for o in pair
    }
    rest = sorted(options - {"", "-h", "-V"} - {name for row in FLAGS for name in row.nvcc})
    assert len(options) > 250
    for option in rest:
        run = subprocess.run(
            ["hipcc", "-###", option, "-x", "hip", "/dev/null"], capture_output=True
        )
        assert not re.search(b"unknown argument|unsupported option", run.stderr), option


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("-t0 -o=k.o -MF=k.d", "-o k.o -MF k.d"),
        ("-DA=4,B=8 -D C,D -UE,F", "-DA=4 -DB=8 -DC -DD -UE -UF"),
        (r"-DL=1\,2 -DT=int,float -D N -I a", "-DL=1,2 -DT=int,float -D N -I a"),
        ("-include a.h,b.h -I=c", "-includea.h -includeb.h -Ic"),
        ("-D CUDA_API_PER_THREAD_DEFAULT_STREAM=1", "-DHIP_API_PER_THREAD_DEFAULT_STREAM=1"),
        ("-D__CUDA_NO_HALF_OPERATORS__", "-D__HIP_NO_HALF_OPERATORS__"),
        ("-g -lineinfo", "-g"),
        (
            "--prec-div=true -ftz=false --use_fast_math",
            f"{RELAXED.replace('no-', '')} -fno-gpu-flush-denormals-to-zero -fgpu-approx-transcendentals",
        ),
    ],
)
def test_spellings_and_options_together(old, new):
    assert flags.translate(old.split()) == new.split()


def test_options_together_across_variables():
    text = "F = --prec-div=true -g\nG = --use_fast_math -lineinfo\na:\n\tnvcc $(F) $(G) k.cu\n"
    ported = port({"Makefile": text}).text
    assert RELAXED not in ported and "-Xarch_device -gline-tables-only" in ported


def test_the_stand_in_keeps_their_meaning_too(tmp_path, hip_sdk):
    port({"Makefile": "a:\n\tnvcc k.cu\n", "k.cu": KERNEL}, keep_cuda=True).write(tmp_path)
    options = (
        "--prec-div=true --use_fast_math -g -lineinfo -DA,CUDA_API_PER_THREAD_DEFAULT_STREAM=1"
    )
    said = shell(f"bash porter_support/bin/nvcc {options} -Xcompiler -### -c k.cu 2>&1", tmp_path)
    assert RELAXED not in said and "line-tables-only" not in said
    assert '"HIP_API_PER_THREAD_DEFAULT_STREAM=1"' in said and "-fgpu-approx" in said


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            'cmake -DCMAKE_CUDA_ARCHITECTURES="70;80" .',
            'cmake -DCMAKE_HIP_ARCHITECTURES="gfx942" .',
        ),
        (
            'O="-DA=1 -DCMAKE_CUDA_ARCHITECTURES=$SM -DB"',
            'O="-DA=1 -DCMAKE_HIP_ARCHITECTURES=gfx942 -DB"',
        ),
        (
            "cmake -DCMAKE_CUDA_ARCHITECTURES:STRING=native",
            'cmake -DCMAKE_HIP_ARCHITECTURES="gfx942"',
        ),
    ],
)
def test_architectures_that_a_script_gives_cmake(old, new):
    assert port({"b.sh": f"{old}\n"}).text == f"{new}\n"


@pytest.mark.parametrize(
    "command",
    ["docker exec box rm -rf {}", "ssh host 'rm -r {}'", "find {} -delete", "/bin/rm -r {}/lib64"],
)
def test_a_command_that_removes_cuda_never_removes_rocm(command):
    text = f"nvcc k.cu\n{command.format('/usr/local/cuda')}\n"
    assert port({"b.sh": text}).text == text


def test_a_source_that_is_added_later_is_marked():
    files = port({"CMakeLists.txt": PROJECT + "add_library(l old.cu)\n"}).files
    again = port({"CMakeLists.txt": files["CMakeLists.txt"].replace("l old.cu", "l old.cu new.cu")})
    assert re.findall(r"properties\((.*) PROPERTIES", again.text) == ["new.cu", "old.cu"]


def test_a_variable_for_the_toolkit_is_followed_on_the_first_port():
    text = FIND_CUDA + "set(R ${CUDA_TOOLKIT_ROOT_DIR})\nlink_directories(${R}/lib64)\n"
    assert "${R}/lib)" in port({"CMakeLists.txt": text}).text


@pytest.mark.parametrize("files", [{"Makefile": "a:\n\tnvcc k.cu\n"}, {"CMakeLists.txt": PROJECT}])
def test_another_target_later_says_that_the_default_stays(files):
    ported = port(files).files
    assert port(ported).codes() == []
    [finding] = port(ported, arch="gfx1100").findings
    assert "stays gfx942" in finding.message


def test_files_that_git_tracks_are_ported_though_ignored(tmp_path):
    require("git")
    write_tree(
        tmp_path, {".gitignore": "build*\n", "build_tree.cu": KERNEL, "builder/k.cu": KERNEL}
    )
    shell("git init -q && git add -Af && mkdir build && cp build_tree.cu build/copy.cu", tmp_path)
    changed = re.findall(
        r"(?m)^--- a/(.*)", porter("port", tmp_path, "--exclude", "builder").stdout
    )
    assert changed == ["build_tree.cu"]


def test_a_linked_folder_with_cuda_outside_the_tree_is_named(tmp_path):
    write_tree(tmp_path, {"common/u.h": "cudaError_t e;\n", "data/d.h": "", "p/k.cu": KERNEL})
    for name in ("common", "data"):
        (tmp_path / "p" / name).symlink_to(f"../{name}")
    assert re.findall(r"(?m)^(\w+):1:1: warning", porter("port", tmp_path / "p").stderr) == [
        "common"
    ]


def test_thrust_for_nvcc_alone_leaves_the_build_to_be_rewritten():
    files = {
        "CMakeLists.txt": PROJECT + "add_executable(app k.cu h.cpp)\n",
        "h.cpp": "#ifdef __CUDACC__\n#include <thrust/sort.h>\n#endif\n",
    }
    ported = port(files)
    assert "CXX HIP" in ported.text and ported.codes() == []


def test_an_error_of_the_host_compiler_is_shown_as_it_is(tmp_path, hip_sdk):
    port({"Makefile": "a:\n\tnvcc k.cu\n", "h.cpp": "int x = y;"}, keep_cuda=True).write(tmp_path)
    for command in ("--host g++ -c h.cpp", "-c h.cpp"):
        said = shell(f"bash porter_support/bin/nvcc {command}", tmp_path, fails=True)
        assert said.count("was not declared in this scope") == 1


def test_automake_may_ask_for_relocatable_code():
    files = {
        "a.cu": "__device__ int f();\n__global__ void k() { f(); }\n",
        "b.cu": "__device__ int f() { return 1; }\n",
    }
    assert port(files).codes("error") == ["separate-compilation"]
    makefile = "FLAGS = --relocatable-device-code true\n"
    assert port(files | {"Makefile.am": makefile}).codes("error") == []


@pytest.mark.parametrize(
    ("switch", "makefile", "is_error"),
    [
        ("#define USE_DNN 0", "", False),
        ("#ifndef USE_DNN\n#define USE_DNN 0\n#endif", "", False),
        ("#ifndef USE_DNN\n#define USE_DNN 0\n#endif", "F = -DUSE_DNN=1\n", True),
        ("#define USE_DNN 1", "", True),
        ("#ifdef __linux__\n#define USE_DNN 1\n#else\n#define USE_DNN 0\n#endif", "", True),
    ],
)
def test_code_that_a_switch_in_the_sources_turns_off_has_no_error(switch, makefile, is_error):
    text = f"{switch}\n#if USE_DNN\ncudnnHandle_t handle;\n#endif\n"
    assert bool(port({"a.cu": text, "Makefile": makefile}).codes("error")) == is_error


def test_an_exported_tree_has_the_build_files_that_it_ignores(tmp_path):
    files = {".gitignore": "*.txt\nMakefile\nlib/\nout/\nk*\n", "k.cu": KERNEL, "lib/l.cu": KERNEL}
    files["CMakeLists.txt"] = PROJECT + "add_executable(app k.cu)\n"
    files["Makefile"] = "# CMAKE generated file: DO NOT EDIT!\na:\n\tnvcc k.cu\n"
    files |= {"out/CMakeCache.txt": "", "out/id.cu": KERNEL}
    said = porter("port", write_tree(tmp_path, files))
    assert re.findall(r"(?m)^--- a/(.*)", said.stdout) == ["CMakeLists.txt", "k.cu"]
    assert re.findall(r"(?m)^(\S+):1:1: .*skipped-file", said.stderr) == ["lib/l.cu"]


def test_the_stand_in_passes_over_a_broken_template_that_nothing_uses(tmp_path, hip_sdk):
    broken = "template <class T> __device__ int f(T) { return nothing; }\n"
    files = {"Makefile": "a:\n\tnvcc k.cu\n", "k.cu": broken + KERNEL}
    port(files | {"used.cu": broken + "__global__ void k() { f(1); }\n"}, keep_cuda=True).write(
        tmp_path
    )
    assert "only with -fdelayed" in shell("bash porter_support/bin/nvcc k.cu 2>&1", tmp_path)
    said = shell("bash porter_support/bin/nvcc -c used.cu", tmp_path, fails=True)
    assert said.count("undeclared identifier") == 1


@pytest.mark.parametrize(
    "beside",
    [
        {"tests/t.cu": KERNEL},
        {"src/a.cu": KERNEL, "Makefile": "i:\n\tinstall -D include/lib/* $(DESTDIR)\n"},
    ],
)
def test_a_librarys_headers_work_when_installed_alone(beside, tmp_path, hip_sdk):
    header = "__device__ inline int first(int x) { return __shfl_sync(~0u, x, 0); }\n"
    files = {
        "include/lib/detail/warp.cuh": header,
        "include/lib/lib.cuh": '#include "detail/warp.cuh"\n',
    }
    port(files | beside).write(tmp_path / "tree")
    (tmp_path / "tree/include/lib").rename(tmp_path / "lib")
    write_tree(
        tmp_path,
        {"user.hip": "#include <lib/lib.cuh>\n__global__ void k(int* p) { *p = first(*p); }\n"},
    )
    shell("hipcc -I. -c user.hip", tmp_path)
    assert "porter_support/warp.h" in port(files | {"src/main.cu": KERNEL}).files


@pytest.mark.parametrize("recipe", ["nvcc main.c k.cu", "nvcc -c k.cu\n\tnvcc main.c k.o"])
def test_c_that_nvcc_compiles_beside_other_files_stays_c(recipe, tmp_path, hip_sdk):
    main = "#include <stdlib.h>\nint main(void) { char* new = malloc(1); return !new; }\n"
    ported = port(
        {"Makefile": f"a:\n\t{recipe}\n", "main.c": main, "k.cu": "__global__ void k() {}\n"}
    )
    assert ported.codes("error", "warning") == []
    shell("make", ported.write(tmp_path), HIP_ARCH="gfx90a")
    assert targets_in(tmp_path / "a.out") == ["gfx90a"]


def test_c_in_a_command_of_its_own_needs_no_stand_in():
    ported = port({"Makefile": "a:\n\tnvcc -c main.c\n", "main.c": "", "k.cu": KERNEL})
    assert "hipcc -x c" in ported.text and "porter_support/bin/nvcc" not in ported.files


def test_a_second_port_keeps_the_stand_ins_targets():
    files = {"Makefile": "ifdef W\nCXX = nvcc\nendif\na:\n\t$(CXX) -c k.cu\n", "k.cu": KERNEL}
    first = port(files, arch="gfx90a").files
    assert port(first).files == first
    assert "gfx90a" not in port(first, arch="gfx1100").files["porter_support/bin/nvcc"]


def test_a_cmake_build_that_leaves_the_gpu_out_needs_no_rocm(tmp_path):
    require("cmake")
    lists = PROJECT.replace(" CUDA", "") + "include(flags.inc.cmake)\nadd_executable(app h.cpp)\n"
    lists += "if(GPU)\nenable_language(CUDA)\ntarget_sources(app PRIVATE k.cu)\nendif()\n"
    files = {"CMakeLists.txt": lists, "k.cu": KERNEL, "h.cpp": "int main() {}\n"}
    ported = port(files | {"flags.inc.cmake": 'set(CMAKE_CXX_FLAGS "-fopenmp")\n'})
    assert "hip.cmake" in ported.text
    path = f"{Path(shutil.which('cmake')).parent}:/usr/bin:/bin"
    shell(CMAKE, ported.write(tmp_path), PATH=path, CMAKE_PREFIX_PATH="")
