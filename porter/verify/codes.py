"""Findings that come from the compiler."""

from porter.model import FindingKind

COMPILE_ERROR = FindingKind(
    "compile-error",
    "error",
    "The HIP compiler rejects this code.",
    "The port does not build until this is fixed. An error inside a ROCm or support header is shown"
    " at the line of yours that led to it.",
    "Follow the message. If the build passes options that porter did not find, give them with -I"
    " and -D, or through compile_commands.json.",
    '__global__ void k(int* p) { asm("wgmma.fence.sync.aligned;"); }',
)
COMPILER_FAILED = FindingKind(
    "compiler-failed",
    "error",
    "The HIP compiler crashed, ran out of time, or failed without naming an error.",
    "The file was not checked, so it may not build.",
    "Run the command that `porter verify -v` prints, to see all that the compiler says.",
)
NVIDIA_BUILD_CHANGED = FindingKind(
    "nvidia-build-changed",
    "error",
    "After a port with --keep-cuda, nvcc rejects a file or gives other PTX for it.",
    "Such a port must leave the NVIDIA build as it was.",
    "Look in the patch for a changed line outside `#ifdef __HIP_PLATFORM_AMD__`, in the file or its"
    " headers, and put `// porter: off` and `// porter: on` around it; please report it.",
)
PTX_NOT_COMPARED = FindingKind(
    "ptx-not-compared",
    "note",
    "nvcc could not compile the original of a file, so its PTX was not compared with the port's.",
    "Nothing shows that the port leaves this file's NVIDIA build as it was.",
    "Follow the message. Give missing folders and macros with -I and -D, or through"
    " compile_commands.json.",
)
LINK_ERROR = FindingKind(
    "link-error",
    "error",
    "The port compiles, but does not link.",
    "A symbol or a library is missing, or is there twice. It is shown where the sources first name"
    " the symbol.",
    "See that the file which defines the symbol is compiled, with -fgpu-rdc if the symbol is device"
    " code, and that ROCm's libraries are on the link line.",
)
BUILD_FAILED = FindingKind(
    "build-failed",
    "error",
    "The command of `porter verify --build` failed, with no error from a compiler or a linker.",
    "The port does not build until this is fixed.",
    "Follow the message. `porter verify -v` prints all that the build said.",
)
KERNELS_NOT_COMPILED = FindingKind(
    "kernels-not-compiled",
    "warning",
    "The HIP compiler never saw a file's kernels: the build left the file out, or an #if hid them.",
    "Nothing shows that these kernels compile, and a program that needs them may have none.",
    "If they belong in the program, turn them on: with the build's own option under --build, and"
    " otherwise with -D. If they do not, leave the file out with --exclude.",
)
OPTION_UNKNOWN = FindingKind(
    "option-unknown",
    "warning",
    "A unit needs a header or a macro from its build, which porter could not work out.",
    "The unit was not checked. This shows no fault in the port.",
    "Run the real build with `porter verify --build`, or give what is missing with -I or -D.",
)
TEMPLATES_READ_LATE = FindingKind(
    "templates-read-late",
    "warning",
    "The stand-in for nvcc compiled a file only by reading its templates when they are used.",
    "That passes over an error in an unused template, as nvcc does. But with"
    " -fdelayed-template-parsing, a call in any of the file's templates may pick an overload that"
    " is declared after the template, which nvcc would not.",
    "Mend or remove the faulty template. `porter verify` without --build shows its error.",
)
