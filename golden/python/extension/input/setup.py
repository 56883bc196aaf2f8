"""Builds the `fused` extension."""

import os
import subprocess

from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension

if CUDA_HOME is None:
    raise SystemExit("no GPU toolkit")
print(subprocess.check_output([os.path.join(CUDA_HOME, "bin", "nvcc"), "-V"]))

nvcc_flags = [
    "-O3",  # always
    "--use_fast_math",
    "--expt-relaxed-constexpr",
    "-U__CUDA_NO_HALF_OPERATORS__",
    "-DBLOCK=256",
]
nvcc_flags += [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in (80, 90)]
if os.environ.get("HOPPER"):
    nvcc_flags.append("-gencode")
    nvcc_flags.append("arch=compute_90a,code=sm_90a")

setup(
    name="fused",
    ext_modules=[
        CUDAExtension(
            "fused._C",
            ["fused.cpp"],
            libraries=["cublas", "m"],
            extra_compile_args={"cxx": ["-O3"], "nvcc": nvcc_flags + ["--threads", str(4)]},
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
