"""Findings about Python files."""

from porter.model import FindingKind

PACKAGE = FindingKind(
    "python-package",
    "error",
    "The program imports a package that is made for NVIDIA GPUs.",
    "The package has no ROCm back end, or needs another build. porter ports the CUDA source that"
    " is given to it, but not the calls.",
    "Use the package that the message names. A note needs only the right build installed.",
    "import pycuda.driver",
)
KERNEL = FindingKind(
    "python-kernel",
    "warning",
    "A kernel is written in CuTe DSL or Numba CUDA.",
    "These compile Python to NVIDIA's PTX, so there is no CUDA source to translate.",
    "Rewrite the kernel as the message says.",
    "@cute.kernel\ndef add(a: cute.Tensor): ...",
)
SOURCE = FindingKind(
    "python-source",
    "error",
    "CUDA source in a Python string was not ported.",
    "The string is put together in a way that leaves no safe place for an edit, or nothing shows"
    " which compiler it is for.",
    "Keep each kernel in one string, or port its text with `porter port - -o -` and paste that in.",
    'code += "v = __shfl_down_sync(~0u, v, 1);"',
)
CUDA_ONLY = FindingKind(
    "python-cuda-only",
    "warning",
    "A build script asks PyTorch for something that means another thing on ROCm.",
    "torch.version.cuda is None on ROCm, and a device's capability is AMD's version number.",
    "Put the code behind `if not torch.version.hip`.",
    "major, minor = torch.cuda.get_device_capability()",
)
NOT_SHIPPED = FindingKind(
    "python-support-not-shipped",
    "warning",
    "An extension's sources may be compiled on ROCm where `porter_support/` is missing.",
    "The folder is at the root of the tree. A wheel never holds it, and a source distribution only"
    " if it is named.",
    "For a source distribution, add `graft porter_support` to `MANIFEST.in`. For a package that"
    " can also compile at run time, build its extension when installing, or use `pip install -e`.",
    'load("ops", glob(f"{here}/csrc/*.cu"))',
)
HEADERS_NOT_GIVEN = FindingKind(
    "python-headers-not-given",
    "error",
    "A script that keeps CUDA could not be made to give porter's headers to hipcc.",
    "The call takes its options from several `**` arguments with others between them.",
    "Put the `**` arguments side by side, and port again.",
    "load(**names, verbose=True, **options)",
)
SYNTAX = FindingKind(
    "python-syntax",
    "warning",
    "A Python file that mentions CUDA could not be parsed, and was left alone.",
    "It is not Python 3, or it nests too deeply.",
    "Fix the syntax and port again, or port the file by hand.",
    'print "nvcc"',
)
