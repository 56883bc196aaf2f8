"""Extensions built by PyTorch's own ROCm path. They link, but no GPU is there to load them."""

import os
import subprocess

import pytest

from tests.helpers import ROOT, port, porter, read_tree

in_both_modes = pytest.mark.parametrize("keep_cuda", [False, True], ids=["plain", "keep-cuda"])

SHUFFLE = "__global__ void k(int* x) { *x = __shfl_down_sync(0xffffffff, *x, 1); }\n"
LOAD = "from torch.utils.cpp_extension import load\n"


def python(torch_rocm, folder, *arguments):
    env = {
        **os.environ,
        "PATH": f"{torch_rocm / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "TORCH_EXTENSIONS_DIR": str(folder / "built"),
        "MAX_JOBS": "1",
    }
    command = [torch_rocm / "bin/python", *arguments]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    return done.stdout + done.stderr


def assert_builds(torch_rocm, folder, *arguments):
    output = python(torch_rocm, folder, *arguments)
    assert list(folder.rglob("*.so")), output


@in_both_modes
def test_atens_wrappers_keep_warps_of_32(keep_cuda, torch_rocm, tmp_path):
    files = read_tree(ROOT / "golden/python/sources/input")
    port({name: data.decode() for name, data in files.items()}, keep_cuda=keep_cuda).write(tmp_path)
    assert_builds(torch_rocm, tmp_path, "setup.py", "build_ext")
    headers = next(torch_rocm.glob("lib/*/site-packages/torch/include"))
    options = ["-I", headers, "-D", "USE_ROCM", "-D", "TORCH_EXTENSION_NAME", "--flag=-std=c++20"]
    done = porter("run", "blend.hip", *options, "--arch", "gfx942", cwd=tmp_path)
    assert done.stdout.split() == ["232", "326208"], done.stderr


@in_both_modes
def test_a_script_in_a_folder_of_its_own(keep_cuda, torch_rocm, tmp_path):
    files = {
        "my ops/setup.py": """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
extension = CUDAExtension("k", ["cuda/k.cu", "cuda/host.cpp"])
setup(name="k", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
""",
        "my ops/cuda/k.cu": """#include <cooperative_groups.h>
#include <cuda_fp16.h>
#  include "atomics.cuh"
__global__ void total(float* x, __half* h) {
  auto tile = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  gpuAtomicAdd(x, tile.shfl_down(x[threadIdx.x], 1));
  h[0] = __shfl_xor_sync(~0u, h[1], 1);
}
""",
        "my ops/cuda/atomics.cuh": "#include<ATen/cuda/Atomic.cuh>\n",
        "my ops/cuda/host.cpp": """#include <cuda_runtime.h>
void trim(cudaMemPool_t pool) { cudaMemPoolTrimTo(pool, 0); }
""",
    }
    port(files, keep_cuda=keep_cuda).write(tmp_path)
    assert_builds(torch_rocm, tmp_path / "my ops", "setup.py", "build_ext")


@in_both_modes
def test_a_wrapper_that_compiles_a_copy(keep_cuda, torch_rocm, tmp_path):
    files = {
        "op.py": 'import jit\njit.build("k.cu", extra_cuda_cflags=["--use_fast_math"])\n',
        "jit.py": f"""import os, shutil
{LOAD}def build(source, **options):
    os.makedirs("copies/k")
    return load("k", [shutil.copy(source, "copies/k")], **options)
""",
        "k.cu": SHUFFLE,
    }
    port(files, keep_cuda=keep_cuda).write(tmp_path)
    assert_builds(torch_rocm, tmp_path, "op.py")


@in_both_modes
def test_a_package_that_compiles_after_it_is_installed(keep_cuda, torch_rocm, tmp_path):
    files = {
        "setup.py": "from setuptools import setup\nsetup(packages=['pkg'])\n",
        "pkg/__init__.py": f"{LOAD}load('k', [__path__[0] + '/csrc/k.cu'])\n",
        "pkg/csrc/k.cu": f'#include "aten.cuh"\n{SHUFFLE}',
        "pkg/csrc/aten.cuh": "#include <ATen/cuda/DeviceUtils.cuh>\n",
    }
    ported = port(files, keep_cuda=keep_cuda)
    ported.files = {name: text for name, text in ported.files.items() if name.startswith("pkg/")}
    assert_builds(torch_rocm, ported.write(tmp_path), "-c", "import pkg")


@in_both_modes
def test_headers_in_a_folder_that_pytorch_renames(keep_cuda, torch_rocm, tmp_path):
    files = {
        "setup.py": """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
import os
extension = CUDAExtension("k", ["cuda/k.cu"], include_dirs=[os.path.abspath("cuda/vendor")])
setup(name="k", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
""",
        "cuda/k.cu": '#include "shape.h"\n#  include "mode.h"\n__global__ void k(Mode m, Vec v) {}\n',
        "cuda/shape.h": '#pragma once\n#include "mode.h"\n#include <vec/vec.hpp>\n',
        "cuda/mode.h": '#pragma once\n#  include "once.h"\nenum Mode { fast };\n',
        "cuda/once.h": "",
        "cuda/vendor/vec/vec.hpp": '#pragma once\n#include "vec.inl"\n',
        "cuda/vendor/vec/vec.inl": "struct Vec {};\n",
    }
    port(files, keep_cuda=keep_cuda).write(tmp_path)
    assert_builds(torch_rocm, tmp_path, "setup.py", "build_ext")
