"""Quick fixes and "Port this file"."""

import subprocess

import pytest
from lsprotocol import types

from tests.helpers import port, write_tree
from tests.lsp.editor import start_editor

pytestmark = pytest.mark.asyncio(loop_scope="module")

PORT_FILE = "Port this file to HIP"
SOURCE = """\
// größe 😀
__global__ void sum(float* x) {
  x[0] = /* 😀 */ __shfl_down_sync(0xffffffff, x[threadIdx.x], 16);
}
void run(float* x) { sum<< <1, 64>> >(x); cudaDeviceSynchronize(); }
"""


def assert_compiles(folder, files):
    write_tree(folder, files)
    command = ["hipcc", "--offload-arch=gfx942", "-x", "hip", "-c", "-o", "/dev/null"]
    done = subprocess.run([*command, next(iter(files))], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


async def test_port_this_file_gives_what_the_command_line_gives(editor):
    await editor.open("src/main.cu", SOURCE)
    actions = await editor.actions("src/main.cu", "// größe")
    assert list(actions) == [PORT_FILE]
    files = editor.applied(actions[PORT_FILE])
    assert "porter_support/warp.h" in files
    assert files == port({"src/main.cu": SOURCE}).files


async def test_an_existing_support_header_is_added_to(editor):
    earlier = port({"a.cu": "__device__ int f() { return __activemask(); }\n"}).files
    write_tree(editor.root, earlier)
    await editor.open("main.cu", SOURCE)
    action = (await editor.actions("main.cu", "// größe"))[PORT_FILE]
    assert not any(isinstance(change, types.CreateFile) for change in action.edit.document_changes)
    assert earlier | editor.applied(action) == port({"main.cu": SOURCE, **earlier}).files


async def test_included_headers_can_be_ported_too(editor):
    files = {"main.cu": '#include "a.cuh"\nvoid f() { cudaFree(0); }\n', "a.cuh": SOURCE}
    write_tree(editor.root, files)
    await editor.open("main.cu")
    actions = await editor.actions("main.cu", "void", only=["source"])
    action = actions["Port this file and the 1 header that it includes"]
    assert editor.applied(action) == port(files).files


async def test_a_quick_fix_brings_what_it_needs_and_the_rest_can_follow(editor, hip_sdk, tmp_path):
    warning = next(d for d in await editor.open("main.cu", SOURCE) if d.severity == 2)
    actions = await editor.actions("main.cu", editor.covered("main.cu", warning.range))
    (fix,) = (action for action in actions.values() if action.is_preferred)
    assert warning in fix.diagnostics
    files = editor.applied(fix)
    assert "porter::shfl_down_sync" in files["main.cu"]
    assert "cudaDeviceSynchronize" in files["main.cu"]
    assert_compiles(tmp_path / "built", port({"main.cu": "", **files}).files)


async def test_no_quick_fix_that_would_leave_code_unported_for_good(editor):
    """With its last CUDA name gone the file would count as HIP, and keep HIP's warpSize."""
    await editor.open(
        "main.cu", "__device__ int f() { return warpSize; }\nvoid g() { cudaFree(0); }\n"
    )
    assert list(await editor.actions("main.cu", "cudaFree", only=["quickfix"])) == [PORT_FILE]


async def test_ignoring_a_finding(editor):
    await editor.open("main.cu", "void f() {\r\n  cudnnCreate(0);\r\n}\r\n")
    action = (await editor.actions("main.cu", "cudnnCreate"))["Ignore no-equivalent on this line"]
    text = editor.applied(action)["main.cu"]
    assert text == "void f() {\r\n  // porter: ignore[no-equivalent]\r\n  cudnnCreate(0);\r\n}\r\n"
    assert await editor.after("main.cu", lambda: editor.set_text("main.cu", text)) == []


async def test_no_comment_is_put_inside_a_macro(editor):
    await editor.open("main.cu", "#define START \\\n  cudnnCreate(0)\n")
    assert not any("Ignore" in title for title in await editor.actions("main.cu", "cudnnCreate"))


async def test_a_buffer_with_no_file_carries_its_support_code(editor):
    await editor.open("untitled:Untitled-1", SOURCE)
    action = (await editor.actions("untitled:Untitled-1", "// größe"))[PORT_FILE]
    ((name, text),) = editor.applied(action).items()
    assert name == "untitled:Untitled-1" and "namespace porter" in text


async def test_an_editor_that_cannot_create_files_gets_one_that_compiles(hip_sdk, tmp_path):
    async with start_editor(tmp_path, types.ClientCapabilities()) as editor:
        await editor.open("main.cu", SOURCE)
        files = editor.applied((await editor.actions("main.cu", "// größe"))[PORT_FILE])
    assert list(files) == ["main.cu"]
    assert_compiles(tmp_path, files)


async def test_native_code_is_not_widened_in_one_file_of_two(editor):
    files = {
        "sum.cuh": """\
__device__ inline int warp_sum(int v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  return v;
}
""",
        "main.cu": """\
#include "sum.cuh"
__global__ void total(const int* in, int* out) {
  int v = warp_sum(in[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}
void run(const int* in, int* out) { total<<<4, 256>>>(in, out); }
""",
    }
    kept = port(files).files["sum.cuh"]
    assert port(files, warp="native").files["sum.cuh"] != kept
    write_tree(editor.root, {**files, "porter.toml": 'warp = "native"\n'})
    await editor.open("sum.cuh")
    action = (await editor.actions("sum.cuh", "__device__"))[PORT_FILE]
    assert editor.applied(action)["sum.cuh"] == kept
