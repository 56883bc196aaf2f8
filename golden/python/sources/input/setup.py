from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="blend",
    ext_modules=[
        CUDAExtension(
            "blend",
            ["blend.cu", "host.cpp"],
            extra_compile_args={"cxx": ["-std=c++14"], "nvcc": ["-std=c++14", "-lineinfo"]},
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
