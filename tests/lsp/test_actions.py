"""Quick fixes and "Port this file"."""

import subprocess

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from tests.helpers import port, write_tree
from tests.lsp.editor import fails_as_outdated, start_editor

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
    files = await editor.applied(actions[PORT_FILE])
    assert "porter_support/warp.h" in files
    assert files == port({"src/main.cu": SOURCE}).files


async def test_an_existing_support_header_is_added_to(editor):
    earlier = port({"a.cu": "__device__ int f() { return __activemask(); }\n"}).files
    write_tree(editor.root, earlier)
    await editor.open("main.cu", SOURCE)
    action = (await editor.actions("main.cu", "// größe"))[PORT_FILE]
    changes = (await editor.edit_of(action)).document_changes
    assert not any(isinstance(change, types.CreateFile) for change in changes)
    assert earlier | await editor.applied(action) == port({"main.cu": SOURCE, **earlier}).files


async def test_included_headers_can_be_ported_too(editor):
    files = {"main.cu": '#include "a.cuh"\nvoid f() { cudaFree(0); }\n', "a.cuh": SOURCE}
    write_tree(editor.root, files)
    await editor.open("main.cu")
    actions = await editor.actions("main.cu", "void", only=["source"])
    action = actions["Port this file and the 1 header that it includes"]
    assert await editor.applied(action) == port(files).files


async def test_a_quick_fix_brings_what_it_needs_and_the_rest_can_follow(editor, hip_sdk, tmp_path):
    warning = next(d for d in await editor.open("main.cu", SOURCE) if d.severity == 2)
    actions = await editor.actions("main.cu", editor.covered("main.cu", warning.range))
    (fix,) = (action for action in actions.values() if action.is_preferred)
    assert warning in fix.diagnostics
    files = await editor.applied(fix)
    assert "porter::shfl_down_sync" in files["main.cu"]
    assert "cudaDeviceSynchronize" in files["main.cu"]
    assert_compiles(tmp_path / "built", port({"main.cu": "", **files}).files)


async def test_no_quick_fix_that_would_leave_code_unported_for_good(editor):
    """With its last CUDA name gone the file would count as HIP, and keep HIP's warpSize."""
    await editor.open(
        "main.cu", "__device__ int f() { return warpSize; }\nvoid g() { cudaFree(0); }\n"
    )
    fix, whole = (await editor.actions("main.cu", "cudaFree", only=["quickfix"])).values()
    assert await editor.applied(fix) == {}
    assert f'Use "{whole.title}"' in editor.client.messages[-1].message


async def test_ignoring_a_finding(editor):
    await editor.open("main.cu", "void f() {\r\n  cudnnCreate(0);\r\n}\r\n")
    action = (await editor.actions("main.cu", "cudnnCreate"))["Ignore no-equivalent on this line"]
    text = (await editor.applied(action))["main.cu"]
    assert text == "void f() {\r\n  // porter: ignore[no-equivalent]\r\n  cudnnCreate(0);\r\n}\r\n"
    assert await editor.after("main.cu", lambda: editor.set_text("main.cu", text)) == []


async def test_no_comment_is_put_inside_a_macro(editor):
    await editor.open("main.cu", "#define START \\\n  cudnnCreate(0)\n")
    assert not any("Ignore" in title for title in await editor.actions("main.cu", "cudnnCreate"))


async def test_a_buffer_with_no_file_carries_its_support_code(editor):
    await editor.open("untitled:Untitled-1", SOURCE)
    action = (await editor.actions("untitled:Untitled-1", "// größe"))[PORT_FILE]
    ((name, text),) = (await editor.applied(action)).items()
    assert name == "untitled:Untitled-1" and "namespace porter" in text


async def test_an_editor_that_cannot_create_files_gets_one_that_compiles(hip_sdk, tmp_path):
    async with start_editor(tmp_path, types.ClientCapabilities()) as editor:
        await editor.open("main.cu", SOURCE)
        files = await editor.applied((await editor.actions("main.cu", "// größe"))[PORT_FILE])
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
    assert (await editor.applied(action))["sum.cuh"] == kept


async def test_no_quick_fix_for_part_of_native_code(editor):
    write_tree(editor.root, {"porter.toml": 'warp = "native"\n'})
    await editor.open("main.cu", SOURCE)
    assert list(await editor.actions("main.cu", "cudaDeviceSync")) == [PORT_FILE]


async def test_an_action_for_headers_that_need_no_port_says_so(editor):
    write_tree(editor.root, {"a.h": "int f();\n"})
    await editor.open("main.cpp", '#include "a.h"\n')
    (action,) = (await editor.actions("main.cpp", "#")).values()
    assert action.title == "Port the 1 header that it includes"
    assert await editor.applied(action) == {}
    assert "nothing to port" in editor.client.messages[-1].message


async def test_an_edit_fits_the_files_as_they_are_on_disk_when_it_is_chosen(editor):
    main = '#include "a.cuh"\nvoid f() { cudaFree(0); }\n'
    write_tree(editor.root, {"a.cuh": "// empty\n"})
    await editor.open("main.cu", main)
    *_, action = (await editor.actions("main.cu", "void")).values()
    for header in (SOURCE, f"// more\n{SOURCE}"):
        write_tree(editor.root, {"a.cuh": header})
        assert await editor.applied(action) == port({"main.cu": main, "a.cuh": header}).files


WITH_EVERY_ACTION = {
    "main.cu": '#include "a.cuh"\nvoid f() {\n  cudnnSetStream(0, (cudaStream_t)0);\n}\n',
    "a.cuh": "inline void g() { cudaFree(0); }\n",
}


async def every_action(editor):
    write_tree(editor.root, WITH_EVERY_ACTION)
    await editor.open("main.cu")
    return await editor.actions("main.cu", "cudaStream_t") | await editor.actions(
        "main.cu", "cudnn"
    )


APPLIES_ONLY = types.ClientCapabilities(types.WorkspaceClientCapabilities(apply_edit=True))


@pytest.mark.parametrize(
    ("kind", "field"),
    [
        ("neovim", "data"),
        ("emacs", "command"),
        (APPLIES_ONLY, "arguments"),
        (types.ClientCapabilities(), "edit"),
    ],
)
async def test_each_kind_of_editor_gets_the_same_edits(editor, tmp_path, kind, field):
    wanted = {t: await editor.applied(a) for t, a in (await every_action(editor)).items()}
    assert len(wanted) == 4 and all(wanted.values())
    (tmp_path / "other").mkdir()
    async with start_editor(tmp_path / "other", kind) as other:
        actions = await every_action(other)
        assert {title: await other.applied(action) for title, action in actions.items()} == wanted
    for action in actions.values():
        assert getattr(action, field)
        assert field == "edit" or not getattr(action, "edit", None)


@pytest.mark.parametrize("kind", ["neovim", "emacs"])
async def test_an_action_chosen_after_a_change_makes_no_edit(tmp_path, kind):
    async with start_editor(tmp_path, kind) as editor:
        actions = await every_action(editor)
        editor.replace("main.cu", "void", "\n\nvoid")
        for action in actions.values():
            with fails_as_outdated():
                await editor.edit_of(action)
        editor.close("main.cu")
        with fails_as_outdated():
            await editor.edit_of(actions[PORT_FILE])
        assert editor.client.edits == []
        assert "Choose the action again" in editor.client.messages[-1].message


@pytest.mark.parametrize("data", [7, "text", [], {}, {"verb": "delete"}])
async def test_an_action_that_porter_did_not_list_is_refused(editor, data):
    command = types.Command("", "porter.applyAction", arguments=[data])
    for action in (types.CodeAction("", data=data), types.CodeAction("", command=command)):
        with pytest.raises(JsonRpcInvalidParams):
            await editor.edit_of(action)


async def test_an_editor_that_needs_edits_at_once_gets_many_headers_only_if_it_asks(tmp_path):
    headers = {f"h{number}.cuh": "cudaStream_t stream;\n" for number in range(9)}
    write_tree(tmp_path, headers)
    includes = "".join(f'#include "{name}"\n' for name in headers)
    title = "Port this file and the 9 headers that it includes"
    async with start_editor(tmp_path, types.ClientCapabilities()) as editor:
        await editor.open("main.cu", includes + SOURCE)
        unasked = await editor.actions("main.cu", "// größe")
        asked = await editor.actions("main.cu", "// größe", only=["source"])
        assert PORT_FILE in unasked and title not in unasked
        assert len(await editor.applied(asked[title])) == 10
