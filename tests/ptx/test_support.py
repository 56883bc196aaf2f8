"""The support code, with every piece in use, under each compiler that may meet it."""

import re
import subprocess

import pytest

from porter import support
from porter.analysis.ptx import table
from porter.engine.file import port_embedded
from porter.settings import Settings
from tests.helpers import port
from tests.hiprtc import assert_hiprtc_compiles
from tests.ptx.trials import is_modelled, program, trials_of

PIECES = [f"ptx:{name}" for name in support.load_topic("ptx").by_name]
OTHER_USES = r"""
__global__ void others(void* p, unsigned at, unsigned* out) {
  asm volatile("ld.acquire.sys.v4.u32 {%0, %1, _, _}, [%2];" : "=r"(out[0]), "=r"(out[1]) : "l"(p));
  asm volatile("st.release.cta.shared.v2.u64 [%0], {%1, %1};" ::"r"(at), "l"(p));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %0; bar.sync 1, %0;" ::"r"(at), "l"(p));
  asm volatile("cvta.to.shared.u64 %0, %0; mov.u32 %1, %%smid;" : "+l"(p), "=r"(out[2]));
  asm volatile("mov.u32 %0, %%globaltimer_lo; mov.b64 %1, {%0, %0};" : "=r"(out[3]), "=l"(p));
}
"""


@pytest.fixture(scope="module")
def cuda():
    """One use of each function that a row calls."""
    by_calls = {}
    for row in filter(is_modelled, table.rows()):
        for trial in trials_of(row):
            if names := re.findall(r"porter::[\w$]+", row.cpp):
                by_calls.setdefault((*names, trial.op.name), trial)
    return program(list(by_calls.values())) + OTHER_USES


@pytest.fixture(scope="module")
def folder(cuda, tmp_path_factory):
    return port(cuda).write(tmp_path_factory.mktemp("support"))


def compile_(*command):
    result = subprocess.run([*map(str, command), "-o", "/dev/null"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-4000:]
    return result.stderr


@pytest.mark.parametrize(("compiler", "arch"), [("hipcc", "gfx942"), ("hipcc-7", "gfx1100")])
def test_compiles_to_amd_code_without_warnings(hip_sdk, folder, compiler, arch):
    options = [f"--offload-arch={arch}", "--cuda-device-only", "-c", "-Wall", "-Wextra"]
    warnings = compile_(compiler, *options, folder / "main.cu")
    assert re.findall(r"ptx\.h:\d+:\d+: warning.*", warnings) == []


def test_compiles_under_nvcc(nvcc, folder):
    kernels = (folder / "main.cu").read_text().replace("#include <hip/hip_runtime.h>", "")
    (folder / "nvidia.cu").write_text(re.sub(r"(?s)int main\(.*?\n}\n", "", kernels))
    compile_(nvcc, "-arch=sm_80", "-ptx", folder / "nvidia.cu")


def test_a_host_compiler_accepts_the_whole_header(hip_sdk, tmp_path):
    for path, text in support.render_headers(PIECES, lambda path: None).items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    options = ["-std=c++17", "-fsyntax-only", "-D__HIP_PLATFORM_AMD__", f"-I{hip_sdk}/include"]
    compile_("g++", *options, "-x", "c++", tmp_path / "porter_support/ptx.h")


def test_hiprtc_compiles_pasted_pieces(hip_sdk):
    text = port_embedded(OTHER_USES, Settings(), runtime_compiled=True).text
    text += support.render_inline(PIECES, runtime_compiled=True, present=set())
    assert_hiprtc_compiles(hip_sdk, text)


def test_every_name_in_the_tables_is_a_piece():
    texts = [row.cpp + " " + row.second for row in table.rows()]
    texts += [cpp for row in table.rows() for slot in row.slots for cpp in slot.choices.values()]
    texts += [register.cpp for register in table.special_registers().values()]
    named = {f"ptx:{name}" for name in re.findall(r"porter::(ptx_\w+\b)(?!\$)", " ".join(texts))}
    assert named - set(PIECES) == set()
