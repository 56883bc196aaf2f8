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
