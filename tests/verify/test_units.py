"""Which files are compiled, and where their options come from."""

import json

import pytest

from porter.errors import PorterError
from porter.project.discover import discover
from porter.project.index import Project
from porter.tables import load_tables
from porter.verify.units import find_units
from tests.helpers import write_tree


def units_of(folder, files, database=None):
    tree = discover([write_tree(folder, files)])
    project = Project([*tree.selected, *tree.others], tree.read, load_tables())
    return {unit.path: unit for unit in find_units(tree, project, database)}


def options_of(folder, files, unit="main.cu"):
    options = units_of(folder, {unit: "", **files})[unit].options
    return [str(option).replace(str(folder), "ROOT") for option in options]


def test_units_and_their_dialects(tmp_path):
    files = {
        "main.cu": '#include "kernels.cu"\n// #include "alone.cu"\n',
        "kernels.cu": "",
        "alone.cu": "",
        "ping.cu": '#include "pong.cu"\n',
        "pong.cu": '#include "ping.cu"\n',
        "uses_gpu.cpp": '#include "gpu.h"\n',
        "gpu.h": "#include <hip/hip_runtime.h>\n",
        "plain.cpp": "int x;\n",
        "api.c": "#include <hip/hip_runtime_api.h>\n",
        "kernel.c": "__global__ void k() {}\n",
    }
    assert {path: unit.dialect for path, unit in units_of(tmp_path, files).items()} == {
        **dict.fromkeys("main.cu alone.cu ping.cu pong.cu uses_gpu.cpp kernel.c".split(), "hip"),
        "plain.cpp": "c++",
        "api.c": "c",
    }


def test_a_library_of_headers_is_compiled_from_its_outermost_ones(tmp_path):
    files = {"all.cuh": '#include "part.cuh"\n', "part.cuh": "", "plain.h": ""}
    assert list(units_of(tmp_path, files)) == ["all.cuh"]


def test_makefile_options_are_those_of_a_plain_make(tmp_path):
    makefile = """\
include flags.mk
DEBUG = no
SIZE ?= 8
SIZE ?= 9
UNUSED_FLAGS = -DUNUSED
CFLAGS := -std=c++20 $(shell touch ran) -Xcompiler -fopenmp,-Wall \\
          -I $(INC) -DSIZE=$(SIZE) -fplugin=evil.so # -DCOMMENT
ifeq ($(DEBUG),yes)
  CFLAGS += -DDEBUG
else
  CFLAGS += -DNAME='"a b"'
endif
other.o: other.cu
\t$(CC) -DOTHER -c $<
%.o: %.cu
\t$(CC) $(CFLAGS) -c $< -o $@
"""
    assert options_of(tmp_path, {"Makefile": makefile, "flags.mk": "INC = inc\n"}) == [
        "-std=c++20",
        "-fopenmp",
        "-IROOT/inc",
        "-DSIZE=8",
        '-DNAME="a b"',
    ]


def test_makefile_variables_that_refer_to_each_other_end(tmp_path):
    makefile = "include Makefile\nA = $(B) $(B) $(B)\nB = $(A) $(A)\nCFLAGS = -DX $(A)\n"
    assert options_of(tmp_path, {"Makefile": makefile}) == ["-DX"]


@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ("all:\n\tfor f in $(wildcard *.cu); do nvcc -c $$f -rdc=true; done\n", ["-fgpu-rdc"]),
        ("all:\n\tfor f in $(wildcard *.cu); do nvcc -c $$f -rdc=false; done\n", []),
        ("main.o: main.cu\n\tnvcc -c $<\nother.o: other.cu\n\tnvcc -dc $<\n", []),
    ],
)
def test_a_unit_that_no_recipe_names_is_relocatable_if_the_build_asks(tmp_path, rules, options):
    assert options_of(tmp_path, {"Makefile": rules}) == options


@pytest.mark.parametrize(
    ("name", "text", "dialect"),
    [
        ("make.sh", "command -v hipcc && gpu=1\nCXX=g++ cmake .\n", "c++"),
        ("CMakeLists.txt", "find_program(TOOL hipcc)\n", "c++"),
        ("make.sh", "# CXX=hipcc cmake .\n", "c++"),
        ("make.sh", "CXX=hipcc cmake .\n", "hip"),
        ("make.sh", 'export CXX="$(which hipcc)"\n', "hip"),
        ("make.sh", "cmake -DCMAKE_CXX_COMPILER:FILEPATH=/opt/rocm/bin/hipcc .\n", "hip"),
        ("CMakeLists.txt", "find_program(HIPCC hipcc)\nset(CMAKE_CXX_COMPILER ${HIPCC})\n", "hip"),
    ],
)
def test_cmake_gives_cpp_to_hipcc_only_as_its_cpp_compiler(tmp_path, name, text, dialect):
    files = {"CMakeLists.txt": "project(p)\n", "host.cpp": "#include <hip/hip_runtime.h>\n"}
    assert units_of(tmp_path, files | {name: text})["host.cpp"].dialect == dialect


def test_cmake_options_come_from_the_units_target_and_outer_folders(tmp_path):
    files = {
        "CMakeLists.txt": "include_directories(${PROJECT_SOURCE_DIR}/inc)\nadd_definitions(-DALL)\n"
        "if(WIN32)\n  add_definitions(-DWINDOWS)\nendif()\n",
        "app/CMakeLists.txt": "add_executable(app main.cu)\nadd_executable(other other.cu)\n"
        "target_compile_definitions(app PRIVATE N=2)\n"
        "target_compile_definitions(other PRIVATE N=3)\nset(CMAKE_HIP_STANDARD 20)\n",
    }
    found = options_of(tmp_path, files, "app/main.cu")
    assert found == ["-IROOT/inc", "-DALL", "-DN=2", "-std=c++20"]


@pytest.mark.parametrize(
    ("makefile", "options"),
    [
        ("A = 2\nifeq ($(A),1)\nF = -DA\nelse ifeq '$(A)' \"2\"\nF = -DB\nelse\nF = -DC\nendif", ["-DB"]),
        ("ifdef A\nifndef B\nF = -DA\nelse\nF = -DB\nendif\nelse ifndef C\nF = -DC\nendif", ["-DC"]),
        ("F = -DA\ndefine unused\nF += -DB\nendef", ["-DA"]),
        ("define F\n-DA\nendef", ["-DA"]),
        ("F := -DA\nV = -DB\nF += $(V)\nV = -DC", ["-DA", "-DB"]),
        ("K = 2\nF_$(K) = -DA $(if (x),-DB)\nF = ${F_$(K)}", ["-DA"]),
        ("main.o: main.cu\r\n\tnvcc -DA \\\r\n -DC='#' -c $< # -DB", ["-DA", "-DC=#"]),
        ("F = -DB\nmain.o: main.cu ; nvcc -DA -c $<", ["-DA"]),
        ("F = -DB\n.cu.o:\n\tnvcc -DA -c $<", ["-DA"]),
        ("".join(f"F{n or ''} = $(F{n + 1})\n" for n in range(3000)) + "F3000 = -DA", ["-DA"]),
        ("".join(f"F{n} = $(F{n + 1}) $(F{n + 1}) x\n" for n in range(90)) + "F = -DA $(F0)", ["-DA"]),
    ],
    ids=range(11),
)  # fmt: skip
def test_makefiles_are_read_as_make_reads_them(tmp_path, makefile, options):
    text = makefile + "\n%.o: %.cu\n\tnvcc $(F) -c $<\n"
    assert options_of(tmp_path, {"Makefile": text}) == options


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("include_directories(${INC})", ["-IROOT/my inc"]),
        ('add_compile_definitions("A=f(1)" "B=\\"#\\"" # C\n)', ["-DA=f(1)", '-DB="#"']),
        ("#[[\nadd_definitions(-DA)\n]]", []),
        ("include_directories($<BUILD_INTERFACE:${CMAKE_SOURCE_DIR}/i>)", ["-IROOT/i"]),
        ('set(K B)\nset(D_B A "B" CACHE STRING doc)\nadd_compile_definitions(${D_${K}})', ["-DA", "-DB"]),
        ('add_definitions("-DA -DB")\nadd_compile_options($<$<CONFIG:Debug>:-g -DC -w>)', ["-DA", "-DB"]),
        ('set(CMAKE_CUDA_FLAGS "-O2 -dc")', ["-fgpu-rdc"]),
    ],
)  # fmt: skip
def test_cmake_files_are_read_as_cmake_reads_them(tmp_path, text, options):
    files = {
        "CMakeLists.txt": 'set(INC "${CMAKE_CURRENT_SOURCE_DIR}/my inc")\n',
        "app/CMakeLists.txt": text + "\n",
    }
    assert options_of(tmp_path, files, "app/main.cu") == options


def test_nvcc_spellings_and_response_files_are_read(tmp_path):
    write_tree(tmp_path, {"toolkit/include/cuda_runtime_api.h": ""})
    words = "nvcc --options-file more.rsp -isystem=sys --define-macro A=1 -std c++14 -rdc=true"
    words += f" -I{tmp_path}/toolkit/include -Xptxas -v -o main.o --use_fast_math -c main.cu"
    entry = {"directory": "/old/place", "file": "main.cu", "arguments": words.split()}
    files = {"compile_commands.json": json.dumps([entry]), "more.rsp": '-I"my inc"', "my inc/h": ""}
    assert options_of(tmp_path / "port", files) == [
        "-IROOT/my inc",
        "-isystem/old/place/sys",
        "-DA=1",
        "-std=c++14",
        "-fgpu-rdc",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "{}",
        "[1]",
        '[{"file": "a.cu"}]',
        '[{"file": "a", "command": "\'"}]',
        pytest.param("[" * 10**5, id="deep"),
    ],
)
def test_a_broken_database_is_named(tmp_path, text):
    with pytest.raises(PorterError, match=r"compile_commands\.json"):
        units_of(tmp_path, {"a.cu": "", "compile_commands.json": text})
