"""The language server in a tree that keeps CUDA."""

import pytest

import porter as api
from porter.project.mode import MARKER
from tests.helpers import write_tree

pytestmark = pytest.mark.asyncio(loop_scope="module")

UPDATE = "Update the AMD build of this file"
MAIN = "void f(void** p) { cudaMalloc(p, 4); }\n"
KERNEL = "__global__ void k(int* p) { *p = warpSize; }\nvoid g(int* p) { cudaFree(p); }\n"


def ported(folder, **options):
    return {path: data.decode() for path, data in api.port_paths(folder, **options).files.items()}


async def test_a_new_name_goes_into_the_header_of_its_own_tree(editor):
    tree = write_tree(editor.root / "inner", {"src/main.cu": MAIN})
    write_tree(tree, ported(tree, keep_cuda=True))
    name = "inner/src/main.cu"
    await editor.open(name)
    assert await editor.actions(name, "cudaMalloc") == {}
    assert "keeps its spelling" in await editor.hover(name, "cudaMalloc")
    editor.replace(name, "cudaMalloc(p, 4)", "cudaFree(*p)")
    assert list(await editor.actions(name, "cudaFree")) == [UPDATE]
    await editor.diagnostics(name)
    files = await editor.applied((await editor.actions(name, "cudaFree"))[UPDATE])
    assert list(files) == [f"inner/{MARKER}"] and "cudaFree" in files[f"inner/{MARKER}"]


async def test_with_the_setting_it_gives_what_the_command_line_gives(editor):
    write_tree(editor.root, {"porter.toml": "keep_cuda = true", "main.cu": KERNEL})
    assert "warp-size-query" in [found.code for found in await editor.open("main.cu")]
    files = await editor.applied((await editor.actions("main.cu", "warpSize"))[UPDATE])
    assert files == ported(editor.root, keep_cuda=True)
    assert "cudaFree(p)" in files["main.cu"] and "hipFree" not in files["main.cu"]


async def test_faulty_settings_do_not_make_it_a_plain_port(editor):
    write_tree(editor.root, {"main.cu": MAIN})
    write_tree(editor.root, ported(editor.root, keep_cuda=True) | {"porter.toml": "warp = 3"})
    await editor.open("main.cu")
    assert await editor.actions("main.cu", "cudaMalloc") == {}
