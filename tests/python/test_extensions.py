"""PyTorch extensions. The ported script runs against a stand-in for PyTorch, on both platforms."""

import sys
from types import SimpleNamespace

import pytest

from tests.helpers import port

HEAD = "from torch.utils.cpp_extension import CUDA_HOME, CUDAExtension\n"


def run(text, monkeypatch, hip):
    extension = SimpleNamespace(
        CUDAExtension=lambda **keywords: keywords,
        CUDA_HOME=None if hip else "/cuda",
        ROCM_HOME="/rocm" if hip else None,
    )
    utils = SimpleNamespace(cpp_extension=extension)
    torch = SimpleNamespace(version=SimpleNamespace(hip=hip), utils=utils)
    modules = {"torch": torch, "torch.utils": utils, "torch.utils.cpp_extension": extension}
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)
    names = {}
    exec(text, names)
    return names["result"]


@pytest.mark.parametrize(
    ("flags", "on_rocm"),
    [
        ("f = ['-O3', '--extended-lambda', '-lineinfo']", ["-O3", "-gline-tables-only"]),
        ("f = [\n  '-gencode',  # A100\n  'arch=compute_80,code=sm_80',\n  '-DX',\n]", ["-DX"]),
        ("f = ['-DX']\nf.append('--threads')\nf.append('4')\nf += ['-G']", ["-DX", "-g"]),
        ("sm = 80\nf = [f'-arch=sm_{sm}', '-arch=sm_%d' % sm, '-arch=sm_' + str(sm)]", []),
        ("f = [f'-gencode=arch=compute_{s},code=sm_{s}' for s in (70, 80)] + ['-DX']", ["-DX"]),
        ("f = '-O2 -Xptxas -O3 -G'.split()", ["-O2", "-g"]),
        ("def more(x):\n    return x + ['-t', str(2)]\nf = more(['-G'])", ["-g"]),
        (
            "host = '-Wall'.strip()\nf = ['-Xcompiler', host, '-Xcompiler=-a,-b']",
            ["-Wall", "-a", "-b"],
        ),
        (
            "f = []\nfor s in [80]:\n    f += ['-gencode', 'arch=compute_{0},code=sm_{0}'.format(s)]",
            [],
        ),
    ],
)
def test_nvcc_options_change_on_rocm_and_stay_on_cuda(flags, on_rocm, monkeypatch):
    text = f"{HEAD}{flags}\nresult = CUDAExtension(extra_compile_args={{'nvcc': f}})\n"
    ported = port({"setup.py": text}).text
    assert run(ported, monkeypatch, "6.4") == {"extra_compile_args": {"nvcc": on_rocm}}
    assert run(ported, monkeypatch, None) == run(text, monkeypatch, None)


def test_libraries_and_the_toolkits_place(monkeypatch):
    text = f"{HEAD}result = CUDAExtension(libraries=['cublas', 'z'], home=CUDA_HOME)\n"
    ported = port({"setup.py": text}).text
    assert run(ported, monkeypatch, "6.4") == {"libraries": ["hipblas", "z"], "home": "/rocm"}
    assert run(ported, monkeypatch, None) == {"libraries": ["cublas", "z"], "home": "/cuda"}


@pytest.mark.parametrize(
    "text",
    [
        "CUDAExtension(extra_compile_args={'cxx': ['-G', '-t', '2'], 'nvcc': ['-O3', '-I' + x]})",
        "CUDAExtension(extra_compile_args={'nvcc': ['-std=c++17', '--std=c++20']})",
        "f = []\nif not IS_ROCM:\n    f += ['--use_fast_math']\nCUDAExtension(extra_compile_args={'nvcc': f})",
    ],
)
def test_left_alone(text):
    ported = port({"setup.py": f"{HEAD}{text}\n"})
    assert (ported.text, ported.codes()) == (f"{HEAD}{text}\n", [])


def test_questions_that_only_cuda_answers_are_findings():
    text = f"import torch\n{HEAD}torch.version.cuda.split('.')\nCUDAExtension()\n"
    assert port({"setup.py": text}).lines("python-cuda-only") == [3]


def test_pytorchs_own_names_in_sources_are_neither_changed_nor_reported():
    names = """#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/Atomic.cuh>
#include <c10/cuda/CUDAGuard.h>
#include <THC/THCAtomics.cuh>
#include <torch/extension.h>
void run(torch::Tensor t) {
  TORCH_CHECK(t.is_cuda() && t.device().type() == torch::kCUDA);
  const at::cuda::OptionalCUDAGuard guard(t.device());
  c10::cuda::CUDAStream stream = at::cuda::getCurrentCUDAStream();
  auto handle = at::cuda::getCurrentCUDABlasHandle();
  at::cuda::detail::TensorInfo<float, int> info;
  int blocks = at::cuda::getCurrentDeviceProperties()->multiProcessorCount;
  t.cuda();
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  AT_CUDA_CHECK(status);
  CUDA_KERNEL_ASSERT(blocks);
  CUDA_KERNEL_LOOP(i, blocks) {}
}
TORCH_LIBRARY_IMPL(ops, CUDA, m) {}
"""
    ported = port({"ops.cu": names, "ops.cpp": names})
    assert ported.files["ops.cpp"] == names
    assert ported.files["ops.cu"].replace("#include <hip/hip_runtime.h>\n", "") == names
    assert ported.codes() == []
