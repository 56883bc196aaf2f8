"""The host compiler's options for fast arithmetic, which nvcc keeps from kernels."""

import pytest

from tests.helpers import port

SOURCES = {"a.cu": "__global__ void k() {}\n", "b.cpp": "int main() {}\n"}
PROJECT = (
    "cmake_minimum_required(VERSION 3.21)\nproject(p CXX CUDA)\nadd_executable(a a.cu b.cpp)\n"
)
ON_CUDA = "target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:{}>)"


def ported(name, text):
    result = port({name: text} | SOURCES)
    return result.text, "porter_support/bin/nvcc" in result.files


@pytest.mark.parametrize(
    ("makefile", "wanted"),
    [
        ("a:\n\tnvcc -Xcompiler -Wall,-ffast-math a.cu\n", "-Wall -Xarch_host -ffast-math a.cu"),
        ("a:\n\tnvcc -Xcompiler=-Ofast a.cu\n", "-O3 -Xarch_host -ffast-math a.cu"),
        (
            'HOST = -O2 -ffinite-math-only\na:\n\tnvcc -Xcompiler "$(HOST)" a.cu\n',
            "HOST = -O2 -Xarch_host -ffinite-math-only",
        ),
        ("a:\n\tnvcc a.cu\n\tg++ -ffast-math b.cpp\n", "g++ -ffast-math b.cpp"),
    ],
)
def test_make_gives_it_to_the_host_alone(makefile, wanted):
    text, has_stand_in = ported("Makefile", makefile)
    assert wanted in text and not has_stand_in


def test_a_variable_for_both_compilers_needs_the_stand_in_or_a_person():
    makefile = 'F = -ffast-math\na:\n\tnvcc -Xcompiler "$(F)" -c a.cu\n\tg++ $(F) -c b.cpp\n'
    assert ported("Makefile", makefile)[1]
    script = '#!/bin/sh\nF="-O2 -ffast-math"\nnvcc -Xcompiler "$F" -c a.cu\ng++ $F -c b.cpp\n'
    assert port({"build.sh": script} | SOURCES).lines("build-flag") == [2]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ('set(CMAKE_CUDA_FLAGS "-Xcompiler -ffast-math")', '"-Xarch_host -ffast-math"'),
        ('set(CMAKE_CUDA_FLAGS "-Xcompiler=-ffast-math")', '"-Xarch_host -ffast-math"'),
        (ON_CUDA.format("-Xcompiler=-ffast-math"), ":-Xarch_host;-ffast-math>"),
        ('set(CMAKE_CXX_FLAGS "-ffast-math")', 'CMAKE_CXX_FLAGS "-ffast-math"'),
        ("add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Ofast>)", "CXX>:-Ofast>"),
        ("add_compile_options(-ffast-math)", None),
        (ON_CUDA.format("-Xcompiler=-ffinite-math-only,-fno-signed-zeros"), None),
    ],
)
def test_cmake_gives_it_to_the_host_alone_or_has_the_stand_in_do_so(line, wanted):
    text, has_stand_in = ported("CMakeLists.txt", f"{PROJECT}{line}\n")
    assert has_stand_in == (wanted is None) and (wanted or line) in text
