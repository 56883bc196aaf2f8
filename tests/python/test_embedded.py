"""CUDA source in strings, judged by what the ported Python gives to a stand-in for CuPy."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from porter.engine.file import port_embedded
from porter.settings import Settings
from tests.helpers import port

KERNEL = r"""extern "C" __global__ void k(float *p) {
  float v = p[threadIdx.x % 32];
  p[7] = __shfl_down_sync(0xffffffff, v, 1); printf("%f\n", v);
}"""
DOUBLED = KERNEL.replace("{", "{{").replace("}", "}}")
COMPILE = """
import ctypes, json, sys
rtc, program = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p()
for source, options in json.load(sys.stdin):
    rtc.hiprtcCreateProgram(ctypes.byref(program), source.encode(), b"k.cu", 0, None, None)
    options = [option.encode() for option in ["--offload-arch=gfx942", *options]]
    if rtc.hiprtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options)):
        log = ctypes.create_string_buffer(1 << 20)
        rtc.hiprtcGetProgramLog(program, log)
        sys.exit(log.value.decode() or "failed")
"""


def calls(text, monkeypatch):
    """Runs a test's own ported text, and gives the arguments of its CuPy calls."""
    made = []

    def record(*arguments, **keywords):
        made.append((arguments, keywords))

    cupy = SimpleNamespace(RawKernel=record, RawModule=record, ElementwiseKernel=record)
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    exec(port({"a.py": f"import cupy as cp\n{text}\n"}).text, {})
    return made


@pytest.mark.parametrize(
    "definition",
    [
        f"code = r'''{KERNEL}'''",
        f"code = {KERNEL!r}",
        f"code = {KERNEL.encode()!r}.decode()",
        "code = (" + "\n".join(map(repr, KERNEL.splitlines(keepends=True))) + ")",
        f"code = {KERNEL[:85]!r} {KERNEL[85:]!r}",
        pytest.param(f"code = {KERNEL!r}" + " ''" * 1000, id="a long run of strings"),
        f"n = 7\ncode = rf'''{DOUBLED.replace('7', '{n}')}'''",
        f"code = r'''{DOUBLED.replace('7', '{n}')}'''.format(n=7)",
        f"T = r'''{KERNEL.replace('%', '%%').replace('7', '%(n)d')}'''\ncode = T % dict(n=7)",
        f"import string\ncode = string.Template({KERNEL.replace('7', '$n')!r}).substitute(n=7)",
        "code = " + " + str(7) + ".join(map(repr, KERNEL.split("7"))),
        f"def source():\n    return {KERNEL!r}\ncode = source()",
        f"# größe\r\nx = 'é'; code = {KERNEL!r}",
    ],
)
def test_the_string_says_what_the_engine_makes_of_its_text(definition, monkeypatch):
    (((code, _), _),) = calls(f"{definition}\ncp.RawKernel(code, 'k')", monkeypatch)
    wanted = port_embedded(KERNEL, Settings(), runtime_compiled=True).text
    assert "porter::shfl_down_sync" in wanted
    assert code.strip() == wanted.strip()


def test_a_short_raw_string_can_take_several_lines(monkeypatch):
    line = "__global__ void k(int *p) { *p = __shfl_sync(~0u, *p, 0); }"
    (((code, _), _),) = calls(f"cp.RawKernel(r'{line}', 'k')", monkeypatch)
    assert code.strip() == port_embedded(line, Settings(), runtime_compiled=True).text.strip()


def test_findings_are_at_the_python_files_own_lines():
    text = (
        'import cupy\n\ncupy.RawKernel("__global__ void k() {\\n\\n"\n  " nppiFoo_8u(); }", "k")\n'
    )
    (finding,) = [f for f in port({"a.py": text}).findings if f.severity == "error"]
    assert (finding.line, finding.column) == (4, 5)


@pytest.mark.parametrize(
    ("cuda", "hip"),
    [
        ("('-lineinfo', '-DX')", ("-gline-tables-only", "-DX")),
        ("('--expt-relaxed-constexpr', '-DX')", ("-DX",)),
        ("('-DX', '-arch=sm_80')", ("-DX",)),
        ("('-DX', '--maxrregcount', '32',)", ("-DX",)),
        ("('-arch=sm_80',)", ()),
    ],
)
def test_options_stay_a_tuple(cuda, hip, monkeypatch):
    ((_, keywords),) = calls(f"cp.RawModule(code='', options={cuda})", monkeypatch)
    assert keywords["options"] == hip


def test_load_inline_keeps_pytorchs_own_names():
    text = '''from torch.utils.cpp_extension import load_inline
cuda = """
#include <ATen/cuda/CUDAContext.h>
__global__ void k(float *p) { *p = __shfl_xor_sync(~0u, *p, 1); }
void run(torch::Tensor t) {
  k<<<1, 32, 0, at::cuda::getCurrentCUDAStream()>>>(t.data_ptr<float>());
  C10_CUDA_CHECK(cudaGetLastError());
}
"""
load_inline("m", ["void run(torch::Tensor t);"], [cuda])
'''
    ported = port({"a.py": text})
    assert "at::cuda::getCurrentCUDAStream()>>>" in ported.text
    assert "C10_CUDA_CHECK(hipGetLastError());" in ported.text
    assert "porter::shfl_xor_sync(" in ported.text
    assert "porter_support" not in "".join([*ported.files, ported.text])
    assert ported.codes("error") == []


def test_a_module_of_strings_is_ported_for_the_module_that_compiles_them():
    files = {"source.py": f"CODE = r'''{KERNEL}'''\n"}
    alone = port(files)
    assert (alone.files, alone.codes()) == (files, ["python-source"])
    used = port(files | {"use.py": "import cupy, source\ncupy.RawKernel(source.CODE, 'k')\n"})
    assert "porter::shfl_down_sync" in used.text


def test_a_fragment_that_needs_support_code_is_an_error():
    text = "import cupy\nc = start()\nc += 'v = __shfl_sync(~0u, v, 0);'\ncupy.RawKernel(c, 'k')\n"
    ported = port({"a.py": text})
    assert (ported.text, ported.lines("python-source")) == (text, [3])


@pytest.mark.parametrize(
    "text",
    [
        '"""__global__ void k() { __syncwarp(); }"""\nimport cupy\n',
        "import cupy\ncupy.cuda.Device(0).synchronize()\nprint('cudaMalloc failed in __global__')\n",
        "import cupy\ncupy.ElementwiseKernel('T x', 'T y', 'y = x * 2', 'twice')\n",
        "import cupy\ncupy.RawKernel('__global__ void k(int *p) { *p = 1; }', 'k')\n",
    ],
)
def test_left_alone(text):
    ported = port({"a.py": text})
    assert (ported.text, ported.codes("error", "warning")) == (text, [])


@pytest.mark.parametrize(
    "text", ["print '__global__'\n", "x = '__global__'" + " + 1" * 20000], ids=["old", "deep"]
)
def test_what_does_not_parse_is_a_finding(text):
    assert port({"a.py": text}).codes() == ["python-syntax"]


def test_hiprtc_compiles_the_ported_kernels(hip_sdk, monkeypatch):
    library = hip_sdk / "runtime/lib/libhiprtc.so"
    if not library.exists():
        pytest.skip("this SDK has no hipRTC")
    halves = """#include <cuda_fp16.h>
extern "C" __global__ void k(__half *p, int *q) {
  p[0] = __shfl_xor_sync(~0u, p[threadIdx.x], 1);
  __syncwarp();
  q[0] = __popc(__ballot_sync(__activemask(), q[1])) + warpSize + __reduce_add_sync(~0u, q[2]);
}"""
    first, second, third = calls(
        f"cp.RawKernel({KERNEL!r}, 'k', options=('--use_fast_math', '--std=c++11'))\n"
        f"cp.RawKernel({halves!r}, 'k')\n"
        "cp.ElementwiseKernel('T x', 'T y', 'y = __shfl_sync(~0u, x, 0)', 'first')",
        monkeypatch,
    )
    written = f"{third[1]['preamble']}\n__global__ void k(float x, float y) {{ {third[0][2]}; }}"
    jobs = [(first[0][0], first[1]["options"]), (second[0][0], []), (written, [])]
    run = subprocess.run(
        [sys.executable, "-c", COMPILE, library],
        input=json.dumps(jobs),
        capture_output=True,
        text=True,
        env={**os.environ, "ROCM_PATH": str(hip_sdk / "runtime")},
    )
    assert run.returncode == 0, run.stderr
