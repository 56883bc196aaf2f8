"""CMake files, judged by their text and by real builds."""

import pytest

from tests.helpers import port

PROJECT = "project(p LANGUAGES CXX CUDA)\nfind_package(CUDAToolkit)\n# body\n"


def body(text, **files):
    ported = port({"CMakeLists.txt": f"{PROJECT}{text}\n", **files})
    return ported.text.partition("# body\n")[2].removesuffix("\n")


@pytest.mark.parametrize(
    ("cuda", "hip"),
    [
        (
            'set(CMAKE_CUDA_FLAGS_DEBUG "-G -Xcompiler -Wall")',
            'set(CMAKE_HIP_FLAGS_DEBUG "-g -Wall")',
        ),
        (
            'string(APPEND CMAKE_CUDA_FLAGS " -arch=sm_70 -O2")',
            'string(APPEND CMAKE_HIP_FLAGS " -O2")',
        ),
        ('string(APPEND CMAKE_CUDA_FLAGS " --extended-lambda")', ""),
        (
            'set(CMAKE_CUDA_FLAGS "-arch=sm_70" CACHE STRING "")',
            'set(CMAKE_HIP_FLAGS "" CACHE STRING "")',
        ),
        ("set(CMAKE_CUDA_COMPILER /usr/local/cuda/bin/nvcc)", ""),
        (
            "if(A)\n  set(CMAKE_CUDA_ARCHITECTURES 70)\nelse()\n  f()\nendif()",
            "if(A)\nelse()\n  f()\nendif()",
        ),
        (
            'target_compile_options(t PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-a,-b>")',
            'target_compile_options(t PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:-a;-b>")',
        ),
        (
            'add_compile_options("$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:SHELL:-Xcompiler -a,-b>")',
            'add_compile_options("$<$<COMPILE_LANG_AND_ID:HIP,Clang>:SHELL:-a -b>")',
        ),
        (
            "set(OPTS -G -t 2)\nadd_compile_options($<$<COMPILE_LANGUAGE:CUDA>:${OPTS}>)",
            "set(OPTS -g)\nadd_compile_options($<$<COMPILE_LANGUAGE:HIP>:${OPTS}>)",
        ),
        ("set_property(TARGET t PROPERTY CUDA_ARCHITECTURES 70 80)", ""),
        (
            "set_property(TARGET t PROPERTY CUDA_STANDARD 11)",
            "set_property(TARGET t PROPERTY HIP_STANDARD 17)",
        ),
        (
            "set_source_files_properties(a.cpp PROPERTIES LANGUAGE CUDA)",
            "set_source_files_properties(a.cpp PROPERTIES LANGUAGE HIP)",
        ),
        ("target_link_libraries(t cudart -lcuda m)", "target_link_libraries(t hip::host m)"),
        (
            "if(A)\n  link_libraries(CUDA::cufft)\nendif()\nlink_libraries(CUDA::cufft)",
            "if(A)\n  find_package(hipfft REQUIRED)\n  link_libraries(hip::hipfft)\nendif()\n"
            "find_package(hipfft REQUIRED)\nlink_libraries(hip::hipfft)",
        ),
        (
            "link_directories(/usr/local/cuda/lib64)",
            "link_directories(${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib)",
        ),
        (
            "add_library(t a.cpp $<$<BOOL:${X}>:b.cu>)",
            "add_library(t a.cpp $<$<BOOL:${X}>:b.cu>)\n"
            "set_source_files_properties(b.cu PROPERTIES LANGUAGE HIP)",
        ),
        (
            "target_sources(t PRIVATE b.cu)",
            "target_sources(t PRIVATE b.cu)\n"
            "set_source_files_properties(b.cu TARGET_DIRECTORY t PROPERTIES LANGUAGE HIP)",
        ),
    ],
)
def test_commands(cuda, hip):
    assert body(cuda) == hip


@pytest.mark.parametrize(
    "text",
    [
        '# CMAKE_CUDA_FLAGS\nmessage("CUDA_FOUND is unset; try CUDA::cublas")',
        'option(USE_CUDA "Use CUDA" ON)\nadd_definitions(-DUSE_CUDA)',
        "set(SOURCES a.cpp)\nadd_executable(t ${SOURCES})",
        "add_library(cuda a.cpp)\ntarget_link_libraries(t cuda curl)",
        "add_custom_target(t COMMAND cmake -G Ninja -t 2)",
        'set(CMAKE_CXX_FLAGS "-std=c++11 -arch x86_64")',
        "set(CUDA_LIBRARIES mine)\ntarget_link_libraries(t ${CUDA_LIBRARIES})",
        "# porter: off\nset(CMAKE_CUDA_FLAGS -G)\n# porter: on",
    ],
)
def test_left_alone(text):
    assert body(text, **{"other.cu": ""}) == text


def test_a_block_that_only_chose_architectures_goes_with_its_findings():
    block = "if(CUDAToolkit_VERSION LESS 11)\n  set(CMAKE_CUDA_ARCHITECTURES 70)\nendif()\n"
    assert port({"CMakeLists.txt": PROJECT + block}).codes() == []
    assert body(block + "f(${CUDAToolkit_VERSION})").startswith("set(CUDAToolkit_VERSION 12.9)")


def test_the_toolkits_headers_are_no_longer_copied():
    step = "add_custom_command(TARGET t POST_BUILD COMMAND cmake -E copy {} out)\n"
    text = "list(GET CUDAToolkit_INCLUDE_DIRS 0 D)\n" + "".join(
        map(step.format, ["k.cu ${D}/cuda_fp16.h", "${D}/cuda", "${MINE}/cuda.h"])
    )
    ported = port({"CMakeLists.txt": PROJECT + text})
    assert ported.text.endswith("0 D)\n" + step.format("k.cu") + step.format("${MINE}/cuda.h"))
    assert ported.lines("build-untranslated") == [5, 6]


def test_a_project_that_has_both_languages_is_left_alone():
    text = "if(AMD)\n  enable_language(HIP)\nelse()\n  enable_language(CUDA)\nendif()\n"
    ported = port({"CMakeLists.txt": text})
    assert (ported.text, ported.codes()) == (text, ["build-untranslated"])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("target_link_libraries(t CUDA::nppc)", "build-library"),
        ("find_package(CUDNN)", "build-library"),
        ("cuda_compile_ptx(out a.cu)", "build-untranslated"),
        ("set_target_properties(t PROPERTIES CUDA_PTX_COMPILATION ON)", "build-untranslated"),
        ("execute_process(COMMAND nvidia-smi)", "build-tool"),
        ("if(CMAKE_CUDA_ARCHITECTURES GREATER 70)\nendif()", "build-architecture"),
    ],
)
def test_findings(text, code):
    assert port({"CMakeLists.txt": f"{PROJECT}{text}\n"}).lines(code) == [4]


def test_a_subfolder_ports_alike_whether_or_not_the_top_is_done():
    files = {
        "CMakeLists.txt": f"{PROJECT}file(GLOB ALL lib/*)\nadd_subdirectory(lib)\n",
        "lib/CMakeLists.txt": "add_library(t ${ALL})\n",
        "lib/a.cu": "",
    }
    whole = port(files).files
    assert "LANGUAGE HIP" in whole["lib/CMakeLists.txt"]
    assert port(files | {"CMakeLists.txt": whole["CMakeLists.txt"]}).files == whole


def test_an_unquoted_expression_that_gains_words_stays_one_argument():
    ported = body("add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-a,-b>)")
    assert ported == 'add_compile_options("$<$<COMPILE_LANGUAGE:HIP>:-a;-b>")'


def test_a_block_that_defines_a_function_stays():
    function = "  function(f)\n    g()\n  endfunction()\nendif()"
    assert body(f"if(A)\n  set(CMAKE_CUDA_ARCHITECTURES 70)\n{function}") == f"if(A)\n{function}"


def test_a_package_is_found_again_after_a_block_at_any_depth():
    links = "if(B)\nlink_libraries(CUDA::cufft)\nendif()\nlink_libraries(CUDA::cufft)\n"
    assert body("if(A)\n" * 120 + links + "endif()\n" * 120).count("find_package(hipfft") == 2


def test_what_another_file_has_in_a_comment_does_not_count():
    files = {
        "a/CMakeLists.txt": "add_library(a a.cu)\n",
        "b/CMakeLists.txt": "link_libraries(cublas)\n",
        "CMakeLists.txt": "# enable_language(CUDA)\n#[[ add_library(cublas b.cpp) ]]\n",
    }
    ported = port(files)
    assert ported.text == files["a/CMakeLists.txt"]
    assert "link_libraries(roc::hipblas)" in ported.files["b/CMakeLists.txt"]


@pytest.mark.parametrize(("value", "is_linked"), [("true", True), ("false", False)])
def test_findcuda_links_relocatable_code_only_if_it_is_on(value, is_linked):
    ported = body(f"cuda_add_library(t a.cu OPTIONS ${{MORE}})\nset(MORE -rdc={value})")
    assert ("--hip-link" in ported) == is_linked
