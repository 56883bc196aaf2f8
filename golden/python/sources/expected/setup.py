from setuptools import setup
import torch
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="blend",
    ext_modules=[
        CUDAExtension(
            "blend",
            ["blend.cu", "host.cpp"],
            extra_compile_args={"cxx": ["-std=c++17" if torch.version.hip else "-std=c++14"], "nvcc": (["-std=c++17", "-gline-tables-only"] if torch.version.hip else ["-std=c++14", "-lineinfo"])},
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
