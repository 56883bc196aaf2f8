"""Build files that grow in one direction. Ten times the size must cost about ten times the time."""

from collections.abc import Callable

from tools.shapes.texts import Files, files, numbered, times

_KERNEL = "__global__ void k(int *p) { *p = 1; }\n"
_HOST = "#include <cuda_runtime.h>\nint f() { return cudaDeviceSynchronize(); }\n"
_NVTX = '#include <nvtx3/nvToolsExt.h>\nvoid f() { nvtxRangePushA("f"); }\n'
_PROJECT = "project(p LANGUAGES CXX CUDA)\nfind_package(CUDAToolkit REQUIRED)\n"
_COMMON = "CUDA_HOME = /usr/local/cuda\nNVCC = $(CUDA_HOME)/bin/nvcc\nFLAGS = -arch=sm_70\n"
_RULE = "app: main.cu\n\t$(NVCC) $(FLAGS) $< -o $@\n"
# porter asks the build files whether they set this macro.
_TILED = (
    "#ifndef TILE_<i>\n#define TILE_<i> 32\n#endif\n"
    "__global__ void k(int *p) { __shared__ int s[TILE_<i>]; *p = s[0]; }\n"
    "void f() { k<<<1, TILE_<i>>>>(nullptr); }\n"
    "#ifdef OPTION_<i>\n#include <cudnn.h>\n#endif\n"
)


def _includers(n: int, text: str) -> Files:
    return files(n, {"d<i>/Makefile": f"include ../common.mk\n{text}", "d<i>/main.cu": _KERNEL})


def make_folders(n: int) -> Files:
    """Folders that each have a Makefile with pattern rules, a kernel and a host file."""
    rules = "%.o: %.cu\n\t$(NVCC) $(FLAGS) -c $<\n%.o: %.cpp\n\tg++ -c $<\n"
    makefile = f"{_COMMON}{rules}app: k.o host.o\n\tg++ $^ -lcudart\n"
    return files(n, {"d<i>/Makefile": makefile, "d<i>/k.cu": _KERNEL, "d<i>/host.cpp": _HOST})


def make_nvtx_folders(n: int) -> Files:
    """Folders that each have a Makefile and a source that uses NVTX."""
    return files(n, {"d<i>/Makefile": _COMMON + _RULE, "d<i>/main.cu": _NVTX})


def make_common_file(n: int) -> Files:
    """Makefiles that include one small file."""
    return {"common.mk": _COMMON, **_includers(n, _RULE)}


def make_common_variables(n: int) -> Files:
    """Makefiles that include one file with a variable for each, and add to a long one of it."""
    common = _COMMON + times(n, "NVCC_<i> = -lineinfo -DA<i>\nFLAGS += -DB<i>\n")
    return {"common.mk": common, **_includers(n, f"FLAGS += $(NVCC_<i>)\n{_RULE}")}


def make_common_rules(n: int) -> Files:
    """Makefiles that include one file with as many rules, and set the options of those."""
    rule = "k<i>.o: k<i>.cu\n\t$(NVCC) $(FLAGS) -DK=<i> -c k<i>.cu\n\trm -f k<i>.tmp\n"
    return {"common.mk": _COMMON + times(n, rule), **_includers(n, f"FLAGS += -G\n{_RULE}")}


def make_common_chain(n: int) -> Files:
    """Makefiles that include the first of a chain of files, with a chain of variables in it."""
    link = {"p<i>.mk": "include p<next>.mk\nF<i> = -lineinfo $(F<next>)\n"}
    common = f"{_COMMON}include p0.mk\nFLAGS += $(F0)\n"
    return {"common.mk": common, **files(n, link), **_includers(n, _RULE)}


def make_include_chain(n: int) -> Files:
    """A chain of includes, each with an option and a rule, and the compiler at its end."""
    link = "include p<next>.mk\nFLAGS += -lineinfo\nk<i>.o: k<i>.cu\n\t$(NVCC) $(FLAGS) -c $<\n"
    return {"Makefile": "include p0.mk\n", **files(n, {"p<i>.mk": link}), f"p{n}.mk": _COMMON}


def make_include_ring(n: int) -> Files:
    """Files that include each other in a ring."""
    link = "include p<next>.mk\nFLAGS += -lineinfo\n"
    return {**files(n, {"p<i>.mk": link}), f"p{n}.mk": f"include p0.mk\n{_COMMON}{_RULE}"}


def make_fragments(n: int) -> Files:
    """One Makefile that includes a fragment from each folder."""
    fragment = "ARCH_<i> = sm_70\nk<i>.o: d<i>/k.cu\n\t$(NVCC) -arch=$(ARCH_<i>) -c $<\n"
    makefile = _COMMON + times(n, "include d<i>/part.mk\n")
    return {"Makefile": makefile, **files(n, {"d<i>/part.mk": fragment, "d<i>/k.cu": _KERNEL})}


def make_variables(n: int) -> Files:
    """One Makefile with variables of architectures and options, each for its own rule."""
    text = "SM_<i> = 70\nA<i>_FLAGS = -arch=sm_$(SM_<i>)\na<i>:\n\t$(NVCC) $(A<i>_FLAGS) a<i>.cu\n"
    return {"Makefile": _COMMON + times(n, text)}


def make_rules_with_long_options(n: int) -> Files:
    """One Makefile whose rules all use a variable that is extended as often."""
    text = "FLAGS += -I$(CUDA_HOME)/include -DA<i>\na<i>:\n\t$(NVCC) $(FLAGS) a<i>.cu\n"
    return {"Makefile": _COMMON + times(n, text)}


def make_branches(n: int) -> Files:
    """One variable that is set anew in many conditionals."""
    text = "ifeq ($(GPU),<i>)\nFLAGS = -O2 -arch=sm_80 -DA<i>\nendif\n"
    return {"Makefile": _COMMON + times(n, text) + _RULE}


def make_nested_conditionals(n: int) -> Files:
    """Conditionals inside each other."""
    nested = times(n, "ifndef A<i>\nFLAGS += -lineinfo\n") + "endif\n" * n
    return {"Makefile": _COMMON + nested + _RULE, "main.cu": _KERNEL}


def make_variable_chain(n: int) -> Files:
    """Chains of variables for the compiler, its options and the toolkit, used at each link."""
    text = (
        "C<i> = $(C<next>)\nF<i> = -DA<i> $(F<next>)\nR<i> = $(R<next>)\n"
        "a<i>:\n\t$(C<i>) $(F<i>) -L$(R<i>)/lib64 a.cu\n\trm -f $(F<i>)\n"
    )
    return {"Makefile": times(n, text) + f"C{n} = nvcc\nF{n} = -O2\nR{n} = /usr/local/cuda\n"}


def make_long_lines(n: int) -> Files:
    """A variable and a command with very many words."""
    words = times(n, " -I/usr/local/cuda/include -Iinc/<i> -O0 $(call f,-G) src/a<i>.cu")
    return {"Makefile": f"{_COMMON}FLAGS +={words}\na:\n\t$(NVCC) $(FLAGS){words}\n"}


def make_long_rule(n: int) -> Files:
    """One rule with many prerequisites, and as many commands that name them all."""
    recipe = times(n, "\t$(CC) -DA<i> $^ -o a<i>\n")
    return {"Makefile": f"CC = nvcc\nall:{times(n, ' k<i>.o')}\n{recipe}", "main.cu": _KERNEL}


def make_host_sources(n: int) -> Files:
    """One Makefile with a rule for each host file, which share a chain of headers."""
    rules = times(n, "h<i>.o: $(SRC)/h<i>.cpp\n\tg++ -c $<\n")
    sources = {"src/h<i>.cpp": '#include "h<i>.h"\n', "src/h<i>.h": '#include "h<next>.h"\n'}
    return {"Makefile": _COMMON + _RULE + rules, **files(n, sources)}


def make_links(n: int) -> Files:
    """One Makefile that compiles and links many programs, beside a source that uses NVTX."""
    text = "a<i>.o: a<i>.cu\n\t$(NVCC) -c $<\na<i>: a<i>.o\n\t$(NVCC) $^\n"
    return {"Makefile": _COMMON + times(n, text), "other.cu": _NVTX}


def make_c_objects(n: int) -> Files:
    """A Makefile that leaves its objects to make's own rule, with nvcc as the C compiler."""
    objects = times(n, "OBJ += a<i>.o\n")
    return {"Makefile": f"CC = nvcc\n{objects}a: $(OBJ)\n\t$(CC) $^\n"}


def make_macros(n: int) -> Files:
    """Sources in many folders that test macros, under a chain of includes that sets them."""
    link = {"p<i>.mk": "include p<next>.mk\nFLAGS += -DTILE_<i>=64\n", "d<i>/main.cu": _TILED}
    return {"Makefile": f"{_COMMON}include p0.mk\n{_RULE}", **files(n, link)}


def shell_scripts(n: int) -> Files:
    """Scripts in one folder that read one long file of settings, and sources that test macros."""
    script = ". ./env.sh\n$NVCC $FLAGS $F<i> -DTILE_<i>=64 a<i>.cu\n"
    settings = "NVCC=nvcc\nFLAGS=-arch=sm_70\n" + times(n, "F<i>=-lineinfo\n")
    return {"env.sh": settings, **files(n, {"build<i>.sh": script, "a<i>.cu": _TILED})}


def shell_commands(n: int) -> Files:
    """One script that extends a variable and runs the compiler many times."""
    text = 'FLAGS="$FLAGS -DA<i>"\nif [ -f a<i>.cu ]; then nvcc $FLAGS a<i>.cu; fi\nrm -f $FLAGS\n'
    return {"build.sh": "FLAGS=-arch=sm_70\n" + times(n, text)}


def shell_function_chain(n: int) -> Files:
    """Functions that each hand their arguments to the next, and the last to nvcc."""
    chain = times(n, 'f<i>() { f<next> "$@"; }\nf<i> -arch=sm_70 a.cu\n')
    return {"build.sh": f'f{n}() {{ nvcc "$@"; }}\n{chain}'}


def shell_nested_functions(n: int) -> Files:
    """Functions that are defined inside each other."""
    return {"build.sh": times(n, 'f<i>() {\nnvcc -G "$@"\n') + "}\n" * n}


def cmake_folders(n: int) -> Files:
    """Subfolders that each make a program, from variables of the top folder."""
    top = times(n, "set(S<i> main.cu)\nlist(APPEND ALL s<i>.cpp)\nadd_subdirectory(d<i>)\n")
    text = (
        "list(APPEND ALL host.cpp)\nadd_executable(a<i> ${S<i>} ${ALL} ${MORE})\n"
        "target_link_libraries(a<i> cublas ${ALL})\n"
    )
    more = files(n, {"d<i>/CMakeLists.txt": text, "d<i>/main.cu": _KERNEL})
    return {"CMakeLists.txt": _PROJECT + top, **more}


def cmake_projects(n: int) -> Files:
    """Projects side by side, some with NVTX and some with no kernels of their own."""
    text = f"{_PROJECT}add_executable(a main.cu ${{MORE}})\n"
    return files(
        n, {"a<i>/CMakeLists.txt": text, "a<i>/main.cu": _NVTX, "b<i>/CMakeLists.txt": text}
    )


def cmake_deep_folders(n: int) -> Files:
    """Subfolders inside each other, which all extend one list of sources."""
    text = "list(APPEND S k<i>.cu)\nadd_library(a<i> ${S} ${T<i>})\nadd_subdirectory(d)\n"
    files = {"d/" * (i + 1) + "CMakeLists.txt": numbered(text, i) for i in range(n)}
    return {"CMakeLists.txt": _PROJECT, **files}


def cmake_include_chain(n: int) -> Files:
    """A chain of included files that define the macros which the sources test."""
    link = "include(p<next>.cmake)\nadd_compile_definitions(TILE_<i>=64)\nlink_libraries(cublas)\n"
    more = files(n, {"p<i>.cmake": link, "a<i>.cu": _TILED})
    return {"CMakeLists.txt": f"{_PROJECT}include(p0.cmake)\n", **more}


def cmake_targets(n: int) -> Files:
    """One file of targets, each in its own `if`, that share a long list of sources."""
    text = (
        "list(APPEND ALL s<i>.cu)\nif(A<i>)\nadd_executable(a<i> a<i>.cu ${ALL})\n"
        "target_link_libraries(a<i> CUDA::cublas ${ALL})\n"
        "target_include_directories(a<i> PRIVATE ${ALL}/cuda)\nelseif(CUDA_FOUND)\nendif()\n"
    )
    return {"CMakeLists.txt": _PROJECT + times(n, text)}


def cmake_old_targets(n: int) -> Files:
    """One file of FindCUDA's targets, which each look for the package and add an option."""
    text = (
        "if(A<i>)\nfind_package(CUDA)\nendif()\nlist(APPEND CUDA_NVCC_FLAGS -G -DA<i>)\n"
        "cuda_add_executable(a<i> a<i>.cu)\n"
    )
    return {"CMakeLists.txt": times(n, text)}


def cmake_variable_chain(n: int) -> Files:
    """A chain of variables, with a target for each link."""
    text = "set(S<i> a<i>.cu ${S<next>})\nadd_library(a<i> ${S<i>})\n"
    return {"CMakeLists.txt": _PROJECT + times(n, text)}


def cmake_long_commands(n: int) -> Files:
    """Commands with very many arguments, and a string with very many options."""
    sources, options = times(n, ' "a<i>.cu"'), times(n, " -G --extended-lambda -DA<i>")
    quoted = times(n, ' "-G"')
    text = (
        f"add_library(a{sources})\nset(SOURCES{sources})\n"
        f"target_link_libraries(a{times(n, ' l<i> CUDA::cudart')})\n"
        f'set(CMAKE_CUDA_FLAGS "{options}")\nset(CUDA_NVCC_FLAGS{options})\n'
        f"set(CUDA_NVCC_FLAGS{quoted})\n"
        f"set_target_properties(a PROPERTIES{times(n, ' P<i> 1 CUDA_STANDARD 14')})\n"
        f"if(A{times(n, ' OR CMAKE_CUDA_ARCHITECTURES')})\nendif()\n"
    )
    return {"CMakeLists.txt": _PROJECT + text}


def cmake_header_copies(n: int) -> Files:
    """Build steps that each copy a header of the toolkit."""
    text = (
        "list(GET CUDAToolkit_INCLUDE_DIRS 0 D<i>)\n"
        "add_custom_command(TARGET t POST_BUILD COMMAND cmake -E copy ${D<i>}/cuda.h out)\n"
    )
    return {"CMakeLists.txt": _PROJECT + times(n, text)}


def cmake_nested_blocks(n: int) -> Files:
    """Conditionals inside each other."""
    nested = times(n, "if(A<i>)\nlink_libraries(CUDA::cublas)\n") + "endif()\n" * n
    return {"CMakeLists.txt": _PROJECT + nested}


SHAPES: dict[str, Callable[[int], Files]] = {
    shape.__name__: shape
    for shape in (
        make_folders,
        make_nvtx_folders,
        make_common_file,
        make_common_variables,
        make_common_rules,
        make_common_chain,
        make_include_chain,
        make_include_ring,
        make_fragments,
        make_variables,
        make_rules_with_long_options,
        make_branches,
        make_nested_conditionals,
        make_variable_chain,
        make_long_lines,
        make_long_rule,
        make_host_sources,
        make_links,
        make_c_objects,
        make_macros,
        shell_scripts,
        shell_commands,
        shell_function_chain,
        shell_nested_functions,
        cmake_folders,
        cmake_projects,
        cmake_deep_folders,
        cmake_include_chain,
        cmake_targets,
        cmake_old_targets,
        cmake_variable_chain,
        cmake_long_commands,
        cmake_header_copies,
        cmake_nested_blocks,
    )
}
