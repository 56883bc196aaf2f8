"""What a ported script gives PyTorch's builder, on each platform, as a stand-in records it."""

import runpy
import sys
from types import ModuleType, SimpleNamespace

import pytest

from tests.helpers import port, write_tree

HEAD = "from torch.utils.cpp_extension import CppExtension, CUDAExtension, load\n"
KERNEL = {"k.cu": "__global__ void k() {}\n"}
HOST = {"host.cpp": "#include <cuda_runtime.h>\nvoid f() { cudaFree(0); }\n"}


def given(files, folder, hip):
    """The options of each call of a builder, for the host's compiler and for the GPU's."""
    calls = []

    def extension(name, sources, extra_compile_args=(), **others):
        options = extra_compile_args or []
        by_compiler = options if isinstance(options, dict) else {"cxx": options, "nvcc": options}
        calls.append([list(by_compiler.get(compiler, [])) for compiler in ("cxx", "nvcc")])

    def load(name, sources, extra_cflags=None, extra_cuda_cflags=None, **others):
        host = list(extra_cflags or [])
        calls.append([host, host * bool(hip) + list(extra_cuda_cflags or [])])

    builder = ModuleType("torch.utils.cpp_extension")
    builder.CUDAExtension, builder.load = extension, load
    builder.CppExtension = lambda *arguments, **keywords: extension(*arguments, **keywords)
    builder.CUDA_HOME, builder.ROCM_HOME = (None, "/rocm") if hip else ("/cuda", None)
    torch = SimpleNamespace(
        version=SimpleNamespace(hip=hip, cuda=None if hip else "12.8"),
        utils=SimpleNamespace(cpp_extension=builder),
    )
    write_tree(folder, files)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("torch", "torch.utils", builder.__name__):
            module = builder if name == builder.__name__ else torch.utils if "." in name else torch
            patch.setitem(sys.modules, name, module)
        patch.syspath_prepend(folder)
        patch.setattr(sys, "dont_write_bytecode", True)
        try:
            runpy.run_path(str(folder / "setup.py"))
        finally:
            for name in files:
                sys.modules.pop(name.removesuffix(".py"), None)
    return calls


def on_rocm(files, tmp_path, **settings):
    """Also checks that NVIDIA's build gets what it got before."""
    ported = port(files, **settings).files
    assert given(ported, tmp_path / "cuda", None) == given(files, tmp_path / "before", None)
    return given(ported, tmp_path / "rocm", "6.4")


def header_flags(tmp_path):
    folder = tmp_path / "rocm/porter_support/include"
    return [f"-I{folder}", "-include", f"{folder}/cuda_runtime.h"]


CALLS = [
    "CUDAExtension('k', S)",
    "CUDAExtension(\n    'k',\n    S,  # all\n)",
    "CUDAExtension(\n    'k',\n    S  # all\n)",
    "CUDAExtension('k', (S), extra_compile_args={})",
    "CUDAExtension('k', S, extra_compile_args={'nvcc': [] if S else ['-G']})",
    "CUDAExtension('k', S, extra_compile_args={'nvcc': ['-t', '2', '--extended-lambda'] if S else []})",
    "CUDAExtension('k', S, extra_compile_args={'nvcc': [f'-arch=sm_{n}' for n in (80, 90)]})",
    "a = {'cxx': []}\nCUDAExtension('k', S, extra_compile_args=a)",
    "def args():\n    return {'nvcc': []}\nCUDAExtension('k', S, extra_compile_args=args())",
    "a = {}\nCUDAExtension('k', S, extra_compile_args={**a, 'cxx': []})",
    "def make(**more):\n    return CUDAExtension('k', S, **more)\nmake(libraries=[])",
    "CUDAExtension(**{'name': 'k'}, **{'sources': S})",
    "kind = CppExtension\nif S:\n    kind = CUDAExtension\nkind('k', S)",
    "(CUDAExtension if S else CppExtension)('k', S)",
    "class Ops:\n    made = CUDAExtension('k', S)",
    "load('k', S)",
    "load('k', S, extra_cuda_cflags=['-t', '2', '--extended-lambda'])",
    "load('k', S, None, None)",
    "def make(a=None, b=None):\n    load('k', S, extra_cflags=a, extra_cuda_cflags=b)\nmake()",
    "def make(*places, **more):\n    load(*places, **more)\nmake('k', S)",
    "try:\n    import built\nexcept ImportError:\n    # now\n    load('k', sources=S)",
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("host", [{}, HOST], ids=["kernels", "host too"])
def test_porters_headers_reach_the_compilers_that_need_them(call, host, tmp_path):
    files = {"setup.py": f"{HEAD}S = {[*KERNEL, *host]}\n{call}\n", **KERNEL, **host}
    flags = header_flags(tmp_path)
    assert on_rocm(files, tmp_path, keep_cuda=True) == [[flags if host else [], flags]]


@pytest.mark.parametrize("call", CALLS)
def test_a_later_port_serves_a_new_host_file(call, tmp_path):
    script = f"{HEAD}from glob import glob\nS = ['k.cu'] + glob('*.cpp')\n{call}\n"
    first = port({"setup.py": script, **KERNEL}, keep_cuda=True).files
    ((host, _),) = on_rocm(first | HOST, tmp_path, keep_cuda=True)
    assert host == header_flags(tmp_path)


def test_an_extension_for_the_cpu_gets_no_headers(tmp_path):
    script = f"""{HEAD}kind = CUDAExtension
if len('no GPU'):
    kind = CppExtension
kind('k', ['k.cu', 'host.cpp'])
load('cpu', ['host.cpp'])
"""
    files = {"setup.py": script, **KERNEL, **HOST}
    assert on_rocm(files, tmp_path, keep_cuda=True) == [[[], []], [[], []]]


def test_keywords_that_stand_apart_are_an_error():
    files = {"setup.py": f"{HEAD}load(**a, sources=['k.cu'], **b)\n", **KERNEL}
    assert port(files, keep_cuda=True).codes("error") == ["python-headers-not-given"]


WRAPPER = f"{HEAD}def build(name, flags):\n    load(name, ['k.cu'], extra_cuda_cflags=flags)\n"


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": f"{WRAPPER}build('k', ['-G'])\n"},
        {"setup.py": f"{HEAD}load('k', ['k.cu'], [], ['-G'])\n"},
        {"setup.py": "import jit\njit.build('k', ['-G'])\n", "jit.py": WRAPPER},
        {
            "setup.py": "from ops import make\nmake(more=['-G'])\n",
            "ops.py": "from jit import build\ndef make(more):\n    build('k', flags=more)\n",
            "jit.py": WRAPPER,
        },
        {
            "setup.py": "import jit\no = {'extra_cuda_cflags': ['-G']}\njit.build(**o)\n",
            "jit.py": f"{HEAD}def build(**o):\n    load('k', ['k.cu'], **o)\n",
        },
        {
            "setup.py": f"from config import FLAGS as F\n{WRAPPER}build('k', F)\n",
            "config.py": "FLAGS = ['-G']\nOTHER = ['-G']\n",
        },
        {
            "setup.py": f"import config\n{HEAD}CUDAExtension('k', [], extra_compile_args=config.f())\n",
            "config.py": "def f():\n    return {'nvcc': ['-G']}\n",
        },
        {
            "setup.py": f"{WRAPPER}def f():\n    a = ['-G']\n    import torch\n    build('k', a)\nf()\n"
        },
        {"setup.py": f"import torch as t\n{WRAPPER}if t:\n    build('k', ['-G'])\nimport torch\n"},
    ],
)
def test_options_are_found_wherever_they_are_written(files, tmp_path):
    assert on_rocm(files | KERNEL, tmp_path) == [[[], ["-g"]]]


def test_a_script_that_runs_without_pytorch_still_does(tmp_path, monkeypatch):
    script = f"""def extension():
    flags = ['-G']
    {HEAD}    return CUDAExtension('k', ['k.cu'], extra_compile_args={{'nvcc': flags}})
"""
    ported = port({"setup.py": script, **KERNEL}, keep_cuda=True)
    monkeypatch.setitem(sys.modules, "torch", None)
    runpy.run_path(str(ported.write(tmp_path) / "setup.py"))
    files = ported.files | {"setup.py": f"{ported.text}extension()\n"}
    assert given(files, tmp_path, "6.4")[0][1][0] == "-g"


@pytest.mark.parametrize(
    "flags",
    [
        "f = ['-std=c++14']",
        "version = 11\nf = [f'-std=c++{version}']",
        "f = []\nf.append('-std=c++14')",
        "import torch\nf = ['-std=c++14'] if torch.version.hip else ['-std=c++11']",
        "import torch\nNO_HIP = not torch.version.hip\nf = [] if NO_HIP else ['-std=c++14']",
        "import sys\nif 'rocm' not in sys.argv:\n    f = ['-std=c++14']",
    ],
)
@pytest.mark.parametrize("compiler", [0, 1], ids=["cxx", "nvcc"])
def test_a_standard_that_is_too_old_is_raised(flags, compiler, tmp_path):
    arguments = f"{{{('cxx', 'nvcc')[compiler]!r}: f}}"
    files = {"setup.py": f"{HEAD}{flags}\nCUDAExtension('k', [], extra_compile_args={arguments})\n"}
    assert on_rocm(files, tmp_path)[0][compiler] == ["-std=c++17"]


@pytest.mark.parametrize("test", ["CUDA", "torch.version.hip is None", "os.name != 'posix'"])
def test_code_that_rocm_never_runs_is_left_alone(test):
    script = f"""import os, torch
{HEAD}CUDA = os.getenv('CUDA') or torch.version.cuda
debug = ['-G']
if {test}:
    CUDAExtension('k', ['k.cu'], extra_compile_args={{'nvcc': debug + ['-std=c++14']}})
"""
    assert port({"setup.py": script, **KERNEL}, keep_cuda=True).text == script


def test_a_missing_cuda_home_still_keeps_nvcc_from_running(tmp_path):
    script = f"""{HEAD}from torch.utils.cpp_extension import CUDA_HOME
if CUDA_HOME is not None:
    assert CUDA_HOME + '/bin/nvcc' == '/cuda/bin/nvcc'
if CUDA_HOME is not None:
    CUDAExtension('k', ['k.cu'])
"""
    assert len(on_rocm({"setup.py": script}, tmp_path)) == 1


def test_a_package_that_may_compile_at_run_time_is_told_what_it_lacks():
    files = {
        "setup.py": f"{HEAD}CUDAExtension('k', ['pkg/k.cu'])\n",
        "pkg/__init__.py": f"{HEAD}\nload('k', ['k.cu'])\n".replace(" CUDAExtension,", ""),
        "pkg/k.cu": KERNEL["k.cu"],
    }
    assert port(files).lines("python-support-not-shipped") == [3]
