"""Findings about build files."""

from porter.model import FindingKind

FLAG = FindingKind(
    "build-flag",
    "warning",
    "An nvcc option has no exact counterpart in hipcc.",
    "hipcc is clang, and rejects nvcc's own options. porter drops those that only tune NVIDIA's"
    " tools, and writes the nearest option for the others.",
    "Follow the message. A note needs no action.",
    "NVCCFLAGS += -maxrregcount=32",
)
LIBRARY = FindingKind(
    "build-library",
    "warning",
    "The build links an NVIDIA library that ROCm has no drop-in twin of.",
    "porter takes the library out of the build, so that programs that do not call it still link."
    " Each call in the sources has an error of its own.",
    "Rewrite the calls, then link the library that they use.",
    "LDLIBS += -lcudnn",
)
TOOL = FindingKind(
    "build-tool",
    "warning",
    "The build runs one of NVIDIA's programs, or reads what nvcc prints.",
    "The program is missing on an AMD machine, or prints something else.",
    "Use the program that the message names, or remove the step.",
    "SM := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader)",
)
ARCHITECTURE = FindingKind(
    "build-architecture",
    "warning",
    "The build names an NVIDIA architecture outside the compiler's options.",
    "Targets now come from HIP_ARCH (Make, shell) or CMAKE_HIP_ARCHITECTURES, and look like gfx942."
    " Logic that depends on a compute capability still sees NVIDIA's number, or a name that it"
    " does not expect.",
    "Remove the logic, or test for the AMD target.",
    "ifeq ($(ARCH),sm_90)",
)
UNTRANSLATED = FindingKind(
    "build-untranslated",
    "warning",
    "A part of the build that concerns CUDA was left as it is.",
    "porter handles Makefiles, shell scripts, CMake, Meson, Autotools and setup.py, and in them"
    " only what it can follow.",
    "Follow the message. docs/builds.md lists what hipcc and CMake need.",
    "cuda_compile_ptx(listings kernel.cu)",
)
