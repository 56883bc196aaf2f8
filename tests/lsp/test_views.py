"""Diagnostics, hover, hints, tokens and navigation, over standard input and output."""

import pytest
from lsprotocol import types

from tests.helpers import write_tree
from tests.lsp.editor import start_editor

pytestmark = pytest.mark.asyncio(loop_scope="module")

KERNELS = """\
#pragma once
#define BLOCK 96
__device__ float twice(float x) { return __shfl_down_sync(~0u, x, 1); }
__global__ void __launch_bounds__(BLOCK) sum(const float* in, int n) {
  __shared__ float tile[33][33];
  tile[0][0] = twice(in[n]);
  __syncthreads();
}
"""
MAIN = """\
#include <cuda_fp16.h>
#include "kernels.cuh"
void run(float* in, int n) {
  cudaStream_t stream; // cudaMalloc
  cudaMalloc(&in, 4);
  sum<<<1, BLOCK>>>(in, n);
  sum<<<1, n>>>(in, n);
  cudnnHandle_t handle;
}
void other() { int sum = 0; sum += 1; }
"""


async def open_project(editor):
    write_tree(editor.root, {"kernels.cuh": KERNELS, "main.cu": MAIN})
    return await editor.open("main.cu")


async def test_diagnostics_follow_typing(editor):
    found = await open_project(editor)
    assert [(editor.covered("main.cu", d.range), d.code, d.severity) for d in found] == [
        ("BLOCK", "partial-wavefront", types.DiagnosticSeverity.Information),
        ("cudnnHandle_t", "no-equivalent", types.DiagnosticSeverity.Error),
    ]
    found = await editor.after("main.cu", lambda: editor.replace("main.cu", "cudnnHandle_t", "int"))
    assert [d.code for d in found] == ["partial-wavefront"]
    assert await editor.after("main.cu", lambda: editor.close("main.cu")) == []


async def test_an_unsaved_header_is_seen_from_other_files(editor):
    await open_project(editor)
    await editor.open("kernels.cuh")
    found = await editor.after("main.cu", lambda: editor.replace("kernels.cuh", "96", "128"))
    assert [d.code for d in found] == ["no-equivalent"]
    assert await editor.hints("main.cu") == [
        ("sum<<<1, BLOCK>>>", "128 threads/block, 2 wavefronts")
    ]
    editor.close("kernels.cuh")
    assert await editor.hints("main.cu") == [
        ("sum<<<1, BLOCK>>>", "96 threads/block, 2 wavefronts")
    ]


async def test_hover(editor):
    await open_project(editor)
    await editor.open("kernels.cuh")
    api = await editor.hover("main.cu", "cuda^Malloc(")
    assert "`cudaMalloc` → `hipMalloc`" in api and "**same**" in api
    missing = await editor.hover("main.cu", "cudnnHandle_t")
    assert "no equivalent" in missing and "MIOpen" in missing
    assert "hip/hip_fp16.h" in await editor.hover("main.cu", "cuda_fp16")
    intrinsic = await editor.hover("kernels.cuh", "__shfl_down_sync")
    assert "porter::shfl_down_sync" in intrinsic and "64-lane" in intrinsic
    assert "same name" in await editor.hover("kernels.cuh", "__syncthreads")
    kernel = await editor.hover("main.cu", "sum<<<")
    assert "`sum(in, n)`" in kernel and "launch bounds 96" in kernel and "4,356 bytes" in kernel
    for silent in ("// cuda^Malloc", "int s^um", "run("):
        assert await editor.hover("main.cu", silent) is None


async def test_a_name_of_the_projects_own_is_not_the_toolkits(editor):
    await editor.open("own.cu", "struct cudnnPlan {};\ncudnnPlan plan;\n")
    assert await editor.hover("own.cu", "cudnnPlan plan") is None
    assert await editor.tokens("own.cu") == []


async def test_hip_files(editor):
    text = "__global__ void k() {}\nvoid f() { hipFree(0); hipLaunchKernelGGL(k, 1, 32, 0, 0); }\n"
    assert [d.code for d in await editor.open("a.hip", text, "hip")] == ["partial-wavefront"]
    assert "`cudaFree` → `hipFree`" in await editor.hover("a.hip", "hipFree")
    assert [label for _, label in await editor.hints("a.hip")] == ["32 threads/block, 1 wavefront"]
    assert ("hipFree", "function.defaultLibrary") in await editor.tokens("a.hip")


async def test_hint_at_a_shared_array(editor):
    await editor.open("kernels.cuh", KERNELS)
    assert await editor.hints("kernels.cuh") == [("__shared__ float tile[33][33]", "4.3 KB LDS")]


async def test_semantic_tokens(editor):
    await open_project(editor)
    await editor.open("kernels.cuh")
    assert await editor.tokens("kernels.cuh") == [
        ("__device__", "keyword"),
        ("twice", "function.declaration.device"),
        ("__shfl_down_sync", "function.defaultLibrary.wavefront"),
        ("__global__", "keyword"),
        ("__launch_bounds__", "keyword"),
        ("sum", "function.declaration.kernel"),
        ("__shared__", "keyword"),
        ("twice", "function.device"),
        ("__syncthreads", "function.defaultLibrary"),
    ]
    assert await editor.tokens("main.cu") == [
        ("cudaStream_t", "type.defaultLibrary"),
        ("cudaMalloc", "function.defaultLibrary"),
        ("sum", "function.kernel"),
        ("sum", "function.kernel"),
        ("cudnnHandle_t", "type.defaultLibrary"),
    ]


async def test_navigation_keeps_programs_apart(editor):
    for program in ("a", "b"):
        files = {
            "api.h": "__global__ void step(int* x);\n",
            "step.cu": '#include "api.h"\n\n__global__ void step(int* x) {}\n',
            "main.cu": '#include "api.h"\nvoid f() { step<<<1, 64>>>(0); }\n'
            "void g(int step) { step++; }\n",
        }
        write_tree(editor.root / program, files)
    await editor.open("b/main.cu")
    assert await editor.definition("b/main.cu", "step<<<") == [("b/step.cu", 3)]
    assert await editor.definition("b/main.cu", "step++") == []
    everywhere = [("b/api.h", 1), ("b/main.cu", 2), ("b/step.cu", 3)]
    assert await editor.references("b/main.cu", "step<<<") == everywhere
    await editor.open("b/step.cu")
    assert await editor.references("b/step.cu", "step(", declarations=False) == [("b/main.cu", 2)]
    assert await editor.symbols("b/step.cu") == [("step", "kernel")]
    found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("STE"))
    assert editor.places(s.location for s in found) == [("a/step.cu", 3), ("b/step.cu", 3)]


async def test_settings_come_from_porter_toml(editor):
    write_tree(editor.root, {"porter.toml": 'arch = "gfx1100"\nexclude = ["vendor"]\n'})
    write_tree(editor.root, {"vendor/x.cu": "cudnnHandle_t h;\n"})
    assert [d.code for d in await open_project(editor)] == ["no-equivalent"]
    assert (await editor.hints("main.cu"))[0][1] == "96 threads/block, 3 wavefronts"
    assert await editor.open("vendor/x.cu") == []


async def test_a_broken_porter_toml_is_reported(editor):
    write_tree(editor.root, {"porter.toml": 'arch = "gfx943"\n'})
    assert len(await open_project(editor)) == 2
    assert "Did you mean 'gfx942'?" in editor.client.messages[-1].message


WIDE = "/* é 世界 😀\f\u2028 */ __global__ void k() {}\r\nvoid f() { /* 😀 */ k<<<1, 96>>>(); }\r\n"


async def check_wide_text(editor):
    (found,) = await editor.open("wide.cu", WIDE)
    assert editor.covered("wide.cu", found.range) == "96"
    assert await editor.symbols("wide.cu") == [("k", "kernel")]
    assert [text for text, _ in await editor.tokens("wide.cu")] == ["__global__", "k", "k"]
    assert "Kernel" in await editor.hover("wide.cu", "k<<<")
    editor.replace("wide.cu", "96", "200")
    assert await editor.hints("wide.cu") == [
        ("void f() { /* 😀 */ k<<<1, 200>>>", "200 threads/block, 4 wavefronts")
    ]


async def test_positions_in_utf16(editor):
    assert editor.capabilities.position_encoding == "utf-16"
    await check_wide_text(editor)


async def test_positions_in_utf8(tmp_path):
    general = types.GeneralClientCapabilities(position_encodings=["utf-8", "utf-16"])
    async with start_editor(tmp_path, types.ClientCapabilities(general=general)) as editor:
        assert editor.capabilities.position_encoding == "utf-8"
        await check_wide_text(editor)


async def test_half_typed_code(editor):
    """The server runs with PORTER_DEBUG, so any exception fails its request."""
    whole = KERNELS + MAIN
    await editor.open("typing.cu", "")
    for length in range(1, len(whole), 7):
        editor.set_text("typing.cu", whole[:length])
        end = f"{whole[:length]}^"
        for ask in (editor.hover, editor.definition, editor.references):
            await ask("typing.cu", end)
        await editor.diagnostics("typing.cu")
        for action in (await editor.actions("typing.cu", end)).values():
            await editor.edit_of(action)
        for ask in (editor.hints, editor.tokens, editor.symbols):
            await ask("typing.cu")
    assert ("sum", "kernel") in await editor.symbols("typing.cu")
    found = await editor.after("typing.cu", lambda: editor.set_text("typing.cu", "(" * 50_000))
    assert [d.code for d in found] == ["limit-exceeded"]
    assert await editor.tokens("typing.cu") == []


CUTE = """\
import cutlass.cute as cute

@cute.struct
class Storage:
    flags: int

@cute.kernel
def add(a, b):  # add
    tile = cute.make_layout((4, 8), stride=(8, 1))
    return tile, Storage
"""


async def test_cute_dsl(editor):
    write_tree(editor.root, {"run.py": "from kernels import add\nadd(1, 2)\n"})
    assert await editor.open("kernels.py", CUTE, "python")
    assert await editor.symbols("kernels.py") == [
        ("Storage", "cute-struct"),
        ("add", "cute-kernel"),
        ("tile", "cute-layout"),
    ]
    assert "`add(a, b)`" in await editor.hover("kernels.py", "add(")
    for marked in ("return t^ile", "make_layout"):
        assert "shape `(4, 8)`\n- stride `(8, 1)`" in await editor.hover("kernels.py", marked)
    assert await editor.tokens("kernels.py") == [
        ("@cute.struct", "decorator"),
        ("Storage", "struct.declaration"),
        ("@cute.kernel", "decorator"),
        ("add", "function.declaration.kernel"),
        ("tile", "variable.declaration.layout"),
        ("tile", "variable.layout"),
        ("Storage", "struct"),
    ]
    everywhere = [("kernels.py", 8), ("run.py", 1), ("run.py", 2)]
    assert await editor.references("kernels.py", "add(") == everywhere
    await editor.open("run.py", language="python")
    assert await editor.definition("run.py", "add(") == [("kernels.py", 8)]
    editor.replace("kernels.py", "(8, 1))", "(8, ")
    assert await editor.hover("kernels.py", "return") is None


async def test_findings_are_not_stale_after_a_header_changes(editor):
    text = '#include "a.cuh"\n__global__ void k(int* x) { *x = __any(*x); }\n'
    await editor.open("a.cuh", "// empty\n")
    assert await editor.open("main.cu", text)
    own = "#define __any(x) (x)\n"
    assert await editor.after("main.cu", lambda: editor.set_text("a.cuh", own)) == []


async def test_a_save_shows_in_every_worker(editor):
    await open_project(editor)
    assert (await editor.hints("main.cu"))[0][1] == "96 threads/block, 2 wavefronts"
    assert "launch bounds 96" in await editor.hover("main.cu", "sum<<<")
    write_tree(editor.root, {"porter.toml": 'arch = "gfx1100"\n'})
    write_tree(editor.root, {"kernels.cuh": KERNELS.replace("96", "64")})
    await editor.after("main.cu", lambda: editor.save("main.cu"))
    assert (await editor.hints("main.cu"))[0][1] == "64 threads/block, 2 wavefronts"
    assert "launch bounds 64" in await editor.hover("main.cu", "sum<<<")


async def test_a_closed_buffer_leaves_no_symbols(editor):
    async def names():
        found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("unsaved"))
        return [symbol.name for symbol in found]

    write_tree(editor.root, {"a.cu": ""})
    await editor.open("a.cu", "__global__ void unsaved() {}\n")
    assert await names() == ["unsaved"]
    editor.close("a.cu")
    assert await names() == []
