"""What the build files say about a source's macros and relocatable code."""

import subprocess
import sys

import pytest

from porter.buildfiles.facts import asks_for_relocatable_code, mentions_macro, sets_macro
from porter.project.index import Project
from porter.tables import load_tables
from tests.helpers import ROOT, port

SOURCE = "app/src/main.cu"


def project_of(files):
    return Project.of_texts({SOURCE: "", **files}, load_tables())


def says(files):
    project = project_of(files)
    return sets_macro(project, SOURCE, "TILE"), mentions_macro(project, SOURCE, "TILE")


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "FLAGS = -DTILE=4\n"},
        {"app/GNUmakefile": "a:\n\tnvcc -D TILE a.cu\n"},
        {"Makefile": "ifdef BIG\nFLAGS += --define-macro TILE=4\nendif\n"},
        {"Makefile": "a:\n\tnvcc -DC='#' -Xcompiler=-DA,-DTILE a.cu\n"},
        {"Makefile": "MORE = TILE=4\nALL = A $(MORE)\nFLAGS = $(addprefix -D,$(ALL))\n"},
        {"app/Makefile": "include $(TOP)/mk/a\n", "mk/a": "include mk/b\n", "mk/b": "F = -DTILE"},
        {"Makefile": "include a.mk\n", "a.mk": "include Makefile\nF = -DTILE\n"},
        {"Makefile": "include a b c d e f g h i j\n", **dict.fromkeys("abcdefghi", ""), "j": "F=-DTILE"},
        {"build.sh": ". ./env\n", "env": "FLAGS='-O2 -DTILE'\n"},
        {"CMakeLists.txt": "add_definitions(-DTILE)\n"},
        {"CMakeLists.txt": "target_compile_definitions(t PRIVATE $<$<CONFIG:Debug>:TILE=4>)\n"},
        {"CMakeLists.txt": 'list(APPEND D "A;TILE=${N}")\nADD_COMPILE_DEFINITIONS(${D})\n'},
        {"CMakeLists.txt": "set_property(TARGET t APPEND PROPERTY COMPILE_DEFINITIONS TILE)\n"},
        {"CMakeLists.txt": "include (Flags)\n", "x/Flags.cmake": 'set(F "${F} -DTILE")\n'},
        {"CMakeLists.txt": "include(${DIR}/x/f.cmake)\n", "x/f.cmake": "add_definitions(-DTILE)\n"},
        {"setup.py": "m = [(\n  'TILE', '4')]\nExtension(define_macros=m)\n"},
        {"setup.py": "print 'old'\nargs = ['-DTILE=4', (\n"},
    ],
)  # fmt: skip
def test_a_macro_that_is_set(files):
    assert says(files) == (True, True)


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "TILE = 4\nFLAGS = -DOTHER=$(TILE) -DTILES\n"},
        {"Makefile": "help:\n\t@echo try -DTILE\n"},
        {"build.sh": "for m in TILE ROW; do nvcc $m a.cu; done\n"},
        {"CMakeLists.txt": 'option(TILE "" OFF)\nadd_compile_definitions(SHAPE=TILE)\n'},
        {"setup.py": "os.environ.get('TILE', 1)\n"},
    ],
)
def test_a_macro_that_is_only_named(files):
    assert says(files) == (False, True)


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "# -DTILE \\\n -DTILE\nF = -DTILES # -DTILE\na:\n\tnvcc a.cu # -DTILE\n"},
        {"other/Makefile": "F = -DTILE\n", "app/src/deep/Makefile": "F = -DTILE\n"},
        {"Makefile": "# include a.mk\n", "a.mk": "F = -DTILE\n"},
        {"CMakeLists.txt": "#[[\nadd_definitions(-DTILE)\n]]\nadd_definitions(-DA # -DTILE\n)\n"},
        {"build.sh": "nvcc a.cu # -DTILE\n"},
        {"setup.py": "# -DTILE\n"},
        {"Makefile": b"\0-DTILE"},
    ],
)
def test_a_macro_that_the_build_does_not_know(files):
    assert says(files) == (False, False)


@pytest.mark.parametrize(
    ("name", "text", "is_asked"),
    [
        ("Makefile", "a:\n\t$(NVCC) -dc a.cu\n", True),
        ("Makefile", "F=-rdc=true\n", True),
        ("Makefile", "F = --relocatable-device-code $(RDC)\n", True),
        ("Makefile", "F = -rdc=false --relocatable-device-code false # -dc\n", False),
        ("Makefile", "a:\n\txz -dc $<\n\techo -rdc=true\n", False),
        ("build.sh", "time nvcc --device-c a.cu\n", True),
        ("CMakeLists.txt", "set_target_properties(t PROPERTIES CUDA_SEPARABLE_COMPILATION ON)\n", True),
        ("CMakeLists.txt", "set(CMAKE_CUDA_SEPARABLE_COMPILATION ${X})\n", True),
        ("CMakeLists.txt", "set(CMAKE_CUDA_SEPARABLE_COMPILATION OFF)\n", False),
        ("CMakeLists.txt", "add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-rdc=true>)\n", True),
    ],
)  # fmt: skip
def test_relocatable_code_before_and_after_the_port(name, text, is_asked):
    for files in ({name: text}, port({name: text}).files):
        assert asks_for_relocatable_code(project_of(files), SOURCE) == is_asked


def test_relocatable_code_in_setup_py():
    project = project_of({"setup.py": "CUDAExtension(extra_compile_args={'nvcc': ['-rdc=true']})"})
    assert asks_for_relocatable_code(project, SOURCE)


def test_tree_sitter_is_loaded_only_for_a_file_that_holds_the_word():
    program = """
import sys
from porter.buildfiles.facts import *
from porter.tables import load_tables
files = {"CMakeLists.txt": "add_definitions(-DA)", "build.sh": "nvcc -DA a.cu"}
project = Project.of_texts(files, load_tables())
print(mentions_macro(project, "a.cu", "B"), asks_for_relocatable_code(project, "a.cu"))
print("tree_sitter" in sys.modules, sets_macro(project, "a.cu", "A"), "tree_sitter" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert output == "False False\nFalse True True\n"
