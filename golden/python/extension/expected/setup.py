"""Builds the `fused` extension."""

import os
import subprocess

from setuptools import setup
import torch
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension
from torch.utils.cpp_extension import ROCM_HOME
CUDA_HOME = ROCM_HOME if torch.version.hip else CUDA_HOME

if CUDA_HOME is None:
    raise SystemExit("no GPU toolkit")
print(subprocess.check_output([os.path.join(CUDA_HOME, "bin", "nvcc"), "-V"]))

nvcc_flags = [
    "-O3",  # always
    *(["-fgpu-approx-transcendentals", "-fgpu-flush-denormals-to-zero", "-fno-hip-fp32-correctly-rounded-divide-sqrt"] if torch.version.hip else ["--use_fast_math"]),
    *([] if torch.version.hip else ["--expt-relaxed-constexpr"]),
    "-U__HIP_NO_HALF_OPERATORS__" if torch.version.hip else "-U__CUDA_NO_HALF_OPERATORS__",
    "-DBLOCK=256",
]
nvcc_flags += ([] if torch.version.hip else [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in (80, 90)])
if os.environ.get("HOPPER"):
    nvcc_flags.extend([] if torch.version.hip else ["-gencode"])
    nvcc_flags.extend([] if torch.version.hip else ["arch=compute_90a,code=sm_90a"])

setup(
    name="fused",
    ext_modules=[
        CUDAExtension(
            "fused._C",
            ["fused.cpp"],
            libraries=["hipblas" if torch.version.hip else "cublas", "m"],
            extra_compile_args={"cxx": ["-O3"], "nvcc": nvcc_flags + ([] if torch.version.hip else ["--threads", str(4)])},
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
