"""A `setup.py` that finds nvcc and runs it through a compiler class of its own."""

import os
import subprocess

import pytest

from tests.helpers import porter, write_tree

SCRIPT = '''"""Builds one extension."""
from os import environ, path
from shutil import which
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

home = %s
for part in ("bin/nvcc", "include", "lib64"):
    assert path.exists(path.join(home, part)), path.join(home, part)


class Build(build_ext):
    def build_extensions(self):
        compiler = self.compiler
        compiler.src_extensions.append(".cu")
        host, compile_one = compiler.compiler_so, compiler._compile

        def either(obj, source, suffix, arguments, options, macros):
            if suffix == ".cu":
                compiler.set_executable("compiler_so", path.join(home, "bin", "nvcc"))
            compile_one(obj, source, suffix, arguments, options[suffix], macros)
            compiler.compiler_so = host

        compiler._compile = either
        super().build_extensions()


extension = Extension(
    "k",
    ["k.cu", "host.cpp"],
    include_dirs=[path.join(home, "include")],
    library_dirs=[path.join(home, "lib64")],
    libraries=["cudart"],
    extra_compile_args={
        ".cpp": [],
        ".cu": ["-arch=sm_80", "--ptxas-options=-v", "-c", "--compiler-options", "'-fPIC'"],
    },
)
setup(name="k", ext_modules=[extension], cmdclass={"build_ext": Build})
'''
SOURCES = {
    "k.cu": "__global__ void k(int* x) { *x = __shfl_sync(~0u, *x, 0); }\n",
    "host.cpp": "#include <cuda_runtime.h>\nvoid release(void* p) { cudaFree(p); }\n",
}


def build(torch_rocm, folder, **env):
    """That Python has setuptools."""
    command = [torch_rocm / "bin/python", "setup.py", "build_ext"]
    return subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("home", "mode"),
    [
        ('environ.get("CUDAHOME") or "nowhere"', ["--keep-cuda"]),
        ('"/usr/local/cuda-9.0"', ["--keep-cuda"]),
        ('path.dirname(path.dirname(which("nvcc")))', []),
    ],
)
def test_it_builds_for_amd(home, mode, torch_rocm, tmp_path):
    write_tree(tmp_path, {"setup.py": SCRIPT % home, **SOURCES})
    assert porter("port", tmp_path, "--in-place", *mode).returncode == 0
    assert porter("port", tmp_path, "--check").returncode == 0
    done = build(torch_rocm, tmp_path, **({"USE_HIP": "1"} if mode else {}))
    assert done.returncode == 0, done.stdout + done.stderr
    (library,) = tmp_path.rglob("k.*.so")
    assert b"gfx942" in library.read_bytes() and b"hipFree" in library.read_bytes()


def test_without_the_switch_it_looks_for_nvidias_toolkit(torch_rocm, tmp_path):
    write_tree(tmp_path, {"setup.py": SCRIPT % '"/usr/local/cuda-9.0"', **SOURCES})
    porter("port", tmp_path, "--in-place", "--keep-cuda")
    assert "AssertionError: /usr/local/cuda-9.0/bin/nvcc" in build(torch_rocm, tmp_path).stderr
