"""Makefiles, judged by the commands that `make -n` prints and by real builds."""

import subprocess

import pytest

from tests.helpers import port

FAST_MATH = (
    "-fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero"
    " -fno-hip-fp32-correctly-rounded-divide-sqrt"
)


def makefile(text, **settings):
    return port({"Makefile": text}, **settings)


def commands(ported, folder, *arguments):
    ported.write(folder)
    command = ["make", "-n", "--no-print-directory", "ROCM_PATH=/rocm", *arguments]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return [" ".join(line.split()) for line in run.stdout.replace("\\\n", " ").splitlines()]


@pytest.mark.parametrize(
    ("nvcc", "hipcc"),
    [
        ("-Xcompiler -Wall,-fPIC", "-Wall -fPIC"),
        ('-Xcompiler="-fopenmp -march=native"', "-fopenmp -march=native"),
        ("--compiler-options '-fPIC'", "-fPIC"),
        ("-Xcompiler -Wl,-z,now", "-Wl,-z,now"),
        ("-Xcompiler -Wall,-Werror", "-Wall"),
        ("-Xlinker -rpath,/x", "-Wl,-rpath,/x"),
        ("-Xlinker '-rpath,$$ORIGIN'", "-Wl,'-rpath,$$ORIGIN'"),
        ("-Xlinker --as-needed", "-Xlinker --as-needed"),
        ("--use_fast_math", FAST_MATH),
        ("--fmad false -ftz=true", "-ffp-contract=off -fgpu-flush-denormals-to-zero"),
        ("-ccbin g++-11 -t 4 -DX", "-DX"),
        ("-Xptxas -dlcm=cg --maxrregcount 32 -DX", "-DX"),
        ("-Werror all-warnings -DX", "-DX"),
        ("--default-stream per-thread", "-fgpu-default-stream=per-thread"),
        ("-rdc=true", "-fgpu-rdc"),
        ("-G", "-g"),
        ("--x cu", "-x hip"),
        ("--std c++14", "-std=c++17"),
        ("-std=c++20", "-std=c++20"),
        ("-lcublas,cufft -l curand -lm", "-lhipblas -lhipfft -lhiprand -lm"),
        ("-Ia,b", "-Ia -Ib"),
        ("-lcurl -lnvme -lcups", "-lcurl -lnvme -lcups"),
        ("-lgomp", "-fopenmp"),
        ("-O0", "-O0 -Xarch_device -O3"),
        ("-O0 -G", "-O0 -g"),
        ("/usr/local/cuda/lib64/libcudart_static.a", "-lamdhip64"),
    ],
)
def test_options(nvcc, hipcc):
    ported = makefile(f"X = {nvcc}\na:\n\tnvcc $(X) -O2 -arch=sm_80 a.cu\n")
    assert f"\nX = {hipcc}\n" in ported.text


def test_the_architecture_variable_goes_on_choosing_targets(tmp_path):
    ported = makefile("SM ?= 70\na:\n\tnvcc -O2 -arch=sm_$(SM) a.cu\n", arch="gfx90a,gfx1100")
    assert "--offload-arch=gfx90a,gfx1100" in commands(ported, tmp_path)[0].split()
    assert "--offload-arch=gfx908" in commands(ported, tmp_path, "SM=gfx908")[0].split()


def test_a_variable_with_other_uses_keeps_its_value(tmp_path):
    ported = makefile("ARCH = sm_70\na:\n\tnvcc -O2 -arch=$(ARCH) -DNAME=$(ARCH) a.cu\n")
    assert commands(ported, tmp_path, "HIP_ARCH=gfx90a") == [
        "hipcc -Wno-narrowing -fno-strict-aliasing -fno-strict-return -O2 --offload-arch=gfx90a -DNAME=sm_70 a.cu"
    ]
    assert ported.codes() == ["build-architecture"]


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "ifeq ($(OPTIMIZE),yes)\nFLAGS += -O3\nendif",
        "ifdef SM\nFLAGS += -arch=sm_$(SM)\nendif",
        "FLAGS = $(foreach s,70 80,-gencode arch=compute_$(s),code=sm_$(s))",
        "$(foreach s,$(SMS),$(eval FLAGS += -gencode arch=compute_$(s),code=sm_$(s)))",
        "FLAGS = -arch=sm_$(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader)",
        "define FLAGS\n-gencode arch=compute_70,code=sm_70\nendef",
    ],
)
def test_every_compile_names_targets_and_optimises_kernels(flags, tmp_path):
    (command,) = commands(makefile(f"{flags}\na:\n\tnvcc $(FLAGS) a.cu\n"), tmp_path)
    assert "--offload-arch=gfx942" in command.split()
    assert "-Xarch_device -O3" in command
    assert "sm_" not in command


@pytest.mark.parametrize(
    "root",
    [
        "CUDA_HOME ?= /usr/local/cuda",
        "CUDA_HOME = /apps/x86/cuda/11.8.0",
        "CUDA_HOME := $(patsubst %/bin/nvcc,%,$(shell which nvcc))",
        "",
    ],
)
def test_the_toolkit_becomes_rocm_even_where_the_environment_names_cuda(
    root, tmp_path, monkeypatch
):
    monkeypatch.setenv("CUDA_HOME", "/nvidia")
    text = f"{root}\na:\n\tg++ -I$(CUDA_HOME)/include a.cpp -L$(CUDA_HOME)/lib64 -lcudart\n"
    assert commands(makefile(text), tmp_path) == [
        "g++ -I/rocm/include -D__HIP_PLATFORM_AMD__ a.cpp -L/rocm/lib -lamdhip64"
    ]


@pytest.mark.parametrize(
    "use", ["$(addprefix -l,$(LIBS))", "$(LIBS:%=-l%)", "$(foreach l,$(LIBS),-l$(l))"]
)
def test_libraries_that_are_listed_by_bare_name(use, tmp_path):
    text = f"RT = cudart\nLIBS = $(RT) cublas z\na:\n\tnvcc a.o {use}\n"
    assert commands(makefile(text), tmp_path) == ["hipcc a.o -lamdhip64 -lhipblas -lz"]


def test_headers_for_the_gpu_compiler_alone_need_no_platform():
    text = "CUDAPATH = /opt/cuda\nF = -I$(CUDAPATH)/include\na:\n\tnvcc $(F) a.cu\n"
    assert "__HIP_PLATFORM_AMD__" not in makefile(text).text


def test_only_programs_that_use_nvtx_link_roctx(tmp_path):
    files = {
        "Makefile": "all: a.o\n\tnvcc b.cu\n\tnvcc $^ > log\n%.o: %.cu\n\tnvcc -c $<\n",
        "a.cu": '#include "timing.h"\n',
        "b.cu": "",
        "timing.h": '#include <nvtx3/nvToolsExt.h>\nvoid f() { nvtxRangePushA("f"); }\n',
    }
    whole = port(files)
    _, plain, timed = commands(whole, tmp_path)
    assert "roctx" not in plain
    assert timed == "hipcc a.o -lroctx64 > log"
    assert port(whole.files | {"Makefile": files["Makefile"]}).files == whole.files


def test_only_host_files_that_use_the_gpu_gain_its_headers(tmp_path):
    files = {
        "Makefile": "all:\n\tg++ -c gpu.cpp\n\tg++ -c plain.cpp\n\tnvcc -O2 -c k.cu\n",
        "gpu.cpp": '#include "gpu.h"\n',
        "gpu.h": "#include <cuda_runtime.h>\n",
        "plain.cpp": "#include <vector>\n",
    }
    assert commands(port(files), tmp_path)[:2] == [
        "g++ -I/rocm/include -D__HIP_PLATFORM_AMD__ -c gpu.cpp",
        "g++ -c plain.cpp",
    ]


def test_a_file_ports_alike_whether_or_not_its_neighbours_are_done():
    files = {
        "app/Makefile": "include ../common.mk\na:\n\t$(NVCC) $(OPT) -dc a.cu -L$(ROOT)/lib64\n",
        "common.mk": "ROOT = /opt/cuda\nNVCC = $(ROOT)/bin/nvcc\nOPT = -G -arch=sm_70\n",
    }
    whole = port(files).files
    assert whole["common.mk"].endswith("OPT = -g --offload-arch=$(HIP_ARCH)\n")
    for done in files:
        assert port(files | {done: whole[done]}).files == whole


@pytest.mark.parametrize(
    "text",
    [
        "# nvcc -arch=sm_70\nall:\n\t@echo nvcc -G /usr/local/cuda\n\t$(info nvcc)\n",
        "CUDA_DIR = src/cuda\nall:\n\tg++ -I$(CUDA_DIR)/include a.cpp -L$(CUDA_DIR)/lib64\n",
        "CC = hipcc\nall:\n\t$(CC) -std=c++14 -O0 --offload-arch=gfx906 main.cu\n",
        "CUDA_ARCH = sm_70\nall:\n\tclang++ -fsycl --cuda-gpu-arch=$(CUDA_ARCH) a.cpp\n",
        "all: main.cu\n\txz -dc a.xz\n\tcmake -G Ninja\n\tcc -arch x86_64 a.c\n\tmkdir nvcc\n",
        "# porter: off\nall:\n\tnvcc -arch=sm_70 a.cu\n",
    ],
)
def test_left_alone(text):
    ported = makefile(text)
    assert (ported.text, ported.codes()) == (text, [])


@pytest.mark.parametrize(
    "text",
    [
        "ifdef AMD\nCC = hipcc\nelse\nCC = nvcc\nF = -arch=sm_70\nendif\n",
        "CUDA_HOME = /usr/local/cuda\npurge:\n\tsudo rm -rf $(CUDA_HOME)\n",
    ],
)
def test_left_alone_with_a_finding(text):
    ported = makefile(text)
    assert (ported.text, ported.codes()) == (text, ["build-untranslated"])


@pytest.mark.parametrize(
    ("recipe", "code"),
    [
        ("nvcc -run a.cu", "build-flag"),
        ("nvcc -ccbin mpicxx a.cu", "build-flag"),
        ("nvcc a.cu -lcudnn", "build-library"),
        ("cuobjdump -sass a", "build-tool"),
        ("nvcc --version | grep release", "build-tool"),
        ("nvc++ -gpu=cc80 a.cpp", "build-tool"),
        ("clang++ --cuda-gpu-arch=sm_70 a.cu", "build-untranslated"),
    ],
)
def test_findings(recipe, code):
    assert makefile(f"all:\n\t{recipe}\n").lines(code) == [2]


def test_line_ends_and_continued_lines_keep_their_form():
    text = "F = -O2 \\\r\n  --extended-lambda \\\r\n  -arch=sm_70\r\na:\r\n\tnvcc $(F) a.cu\r\n"
    assert makefile(text).text == (
        "HIP_ARCH ?= gfx942\r\n\r\nF = -O2 \\\r\n  --offload-arch=$(HIP_ARCH)\r\n"
        "a:\r\n\thipcc -Wno-narrowing -fno-strict-aliasing -fno-strict-return $(F) a.cu\r\n"
    )


@pytest.mark.parametrize(
    "broken", ["$(" * 3000, "$(if a," * 3000, '"', "X = $(X) $(Y)\nY = $(X)"], ids=range(4)
)
def test_broken_text_does_not_stop_the_port(broken):
    assert "hipcc" in makefile(f"a:\n\tnvcc $(X) a.cu\nZ = {broken}\n").text


SEPARATE = {
    "main.cu": "__device__ int f(int);\n__global__ void k(int *p) { *p = f(1); }\n"
    'extern "C" int old_c(void);\nvoid launch(long n) { int a[] = {n}; k<<<1, 1>>>(a); old_c(); }\n',
    "f.cu": "__device__ int f(int x) { return x; }\n",
    "old.c": "#include <stdlib.h>\nint old_c(void) { int *new = malloc(4); return !new; }\n",
    "host.cpp": "#include <cuda_runtime_api.h>\nvoid launch(long);\n"
    "int main() { launch(1); return cudaDeviceSynchronize(); }\n",
}


@pytest.mark.parametrize(
    "link",
    [
        "\t$(CC) $^ -o $@\n",
        "\t$(CC) -dlink main.o f.o -o link.o\n\tg++ $^ link.o -lcudart -o $@\n",
    ],
    ids=["hipcc links", "g++ links"],
)
def test_separate_compilation_with_c_and_host_files_builds(link, tmp_path, hip_sdk):
    text = (
        "CC = nvcc\nCFLAGS = -std=c++14 -arch=sm_70 -Xcompiler -Wall\n"
        f"app: main.o f.o old.o host.o\n{link}"
        "%.o: %.cu\n\t$(CC) $(CFLAGS) -dc $< -o $@\n"
        "%.o: %.cpp\n\tg++ -c $< -o $@\n"
    )
    port({"Makefile": text, **SEPARATE}).write(tmp_path)
    build = subprocess.run(["make"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert build.returncode == 0, build.stderr
    assert b"amdhsa--gfx942" in (tmp_path / "app").read_bytes()


@pytest.mark.parametrize(
    "rules",
    [
        "define rule\n$(1).o: $(1).cu\n\t$$(NVCC) -arch=sm_70 -Xcompiler -Wall -c $$< -o $$@\nendef\n"
        "$(eval $(call rule,main))\n",
        "main.o: main.cu\n\t$(Q)$(NVCC) -arch=sm_70 -Xcompiler -Wall -c $< -o $@\n",
        "main.o: main.cu\n\t$(Q)nvcc -arch=sm_70 -Xcompiler -Wall -c $< -o $@\n",
    ],
)
def test_the_compiler_is_found_in_templates_and_behind_a_quiet_prefix(rules, tmp_path):
    ported = port({"Makefile": f"NVCC = nvcc\nQ = @\n{rules}", "main.cu": ""})
    [command] = commands(ported, tmp_path)
    words = command.split()
    assert words[0] == "hipcc" and {"--offload-arch=gfx942", "-Wall", "-O3"} <= set(words)
    assert "sm_70" not in command and "-Xcompiler" not in words


def test_nvccs_options_on_an_unknown_program_are_a_finding():
    ported = makefile("a:\n\t./wrapper -arch=sm_70 a.cu\n\techo -arch=sm_70\n\t./a -gen 1\n")
    assert ported.lines("build-untranslated") == [2]


def test_options_given_to_a_macro_that_runs_nvcc_are_ported(tmp_path):
    text = "gpu = nvcc $(1)\ngen = cmake $(1)\na:\n\t$(call gpu,-G a.cu)\n\t$(call gen,-G Ninja)\n"
    assert commands(makefile(text), tmp_path) == ["hipcc -g a.cu", "cmake -G Ninja"]


def test_the_compiler_is_found_at_the_end_of_a_long_chain_of_includes(tmp_path):
    files = {f"{n}.mk": f"include {n + 1}.mk\n" for n in range(100)}
    files |= {"Makefile": "include 0.mk\na:\n\t$(GPU) -G a.cu\n", "100.mk": "GPU = nvcc\n"}
    [command] = commands(port(files), tmp_path)
    assert command.startswith("hipcc --offload-arch=gfx942") and command.endswith(" -g a.cu")


def test_a_common_file_is_ported_for_the_last_of_many_makefiles():
    files = {f"d{n:02}/Makefile": "include ../common.mk\n" for n in range(30)}
    files["d29/Makefile"] += "a:\n\tnvcc $(DEBUG) a.cu\n"
    assert port({"common.mk": "DEBUG = -G -arch=sm_70\n", **files}).text.endswith(
        "DEBUG = -g --offload-arch=$(HIP_ARCH)\n"
    )


def test_makefiles_that_share_a_file_do_not_see_each_other():
    files = {
        "common.mk": "ALL = $(OWN)\napp: a.o\n\t$(CC) $(ALL) $^\n",
        "gpu/Makefile": "CC = nvcc\nOWN = -G\ninclude ../common.mk\n",
        "host/Makefile": "CC = ld\nOWN = -G\ninclude ../common.mk\nall: a.cu\n",
    }
    ported = port(files).files
    assert "OWN = -g\n" in ported["gpu/Makefile"]
    assert ported["host/Makefile"] == files["host/Makefile"]


def test_long_chains_of_variables_are_followed():
    text = "".join(f"{v}{n} = $({v}{n + 1})\n" for v in "CFR" for n in range(1500))
    text += "C1500 = nvcc\nF1500 = -O2 -arch=sm_70\nR1500 = /usr/local/cuda\n"
    ported = makefile(text + "a:\n\t$(C0) $(F0) -L$(R0)/lib64 a.cu\n")
    assert ported.text.endswith(
        "\t$(C0) -Wno-narrowing -fno-strict-aliasing -fno-strict-return $(F0) -L$(R0)/lib a.cu\n"
    )


def test_the_last_of_many_host_files_may_be_the_one_that_uses_the_gpu():
    files = {f"{n:03}.cpp": "" for n in range(250)} | {"z.cpp": "#include <cuda_runtime.h>\n"}
    ported = port({"Makefile": "a:\n\tnvcc a.cu\n%.o: %.cpp\n\tg++ -c $<\n", **files})
    assert "g++ -I$(ROCM_PATH)/include -D__HIP_PLATFORM_AMD__ -c" in ported.text


def test_includes_in_comments_add_no_option():
    source = "/*\n#include <cuda_runtime.h>\n#include <nvToolsExt.h>\n*/\n"
    ported = port({"Makefile": "a:\n\tg++ a.cpp\n\tnvcc a.cpp\n", "a.cpp": source})
    assert "\tg++ a.cpp\n" in ported.text
    assert "roctx" not in ported.text


@pytest.mark.parametrize(
    ("option", "is_on"),
    [("-rdc=1", True), ("-rdc=$(RDC)", True), ("--device-c", True), ("-rdc false", False)],
)
def test_the_link_is_told_of_relocatable_code_if_the_compile_is(option, is_on, tmp_path):
    ported = makefile(f"a:\n\tnvcc {option} -c a.cu\n\tnvcc a.o\n")
    assert ["-fgpu-rdc" in command for command in commands(ported, tmp_path)] == [is_on, is_on]
