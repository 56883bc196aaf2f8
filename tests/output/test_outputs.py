"""Patch, copy and in-place agree byte for byte, and keep what they do not change."""

import os
import shutil
import subprocess

import pytest

from tests.helpers import porter, read_tree, write_tree

CUDA = '// {0}\n#include <cuda_runtime.h>\nauto s = "{0}"; // {0}\nvoid f() {{ cudaFree(0); }}\n'
HIP = CUDA.replace("cuda_runtime.h", "hip/hip_runtime.h").replace("cudaFree", "hipFree")
FORMS = {
    "plain": ("é", lambda text: text.encode()),
    "crlf": ("é", lambda text: text.replace("\n", "\r\n").encode()),
    "cr": ("é", lambda text: text.replace("\n", "\r").encode()),
    "bom": ("é", lambda text: text.encode("utf-8-sig")),
    "latin-1": ("Grüße é", lambda text: text.encode("latin-1")),
    # In these two, the last byte is a backslash.
    "shift-jis": ("性能", lambda text: text.encode("shift-jis")),
    "gbk": ("内核錦", lambda text: text.encode("gbk")),
    "utf-16": ("上é", lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "utf-16-be": ("é", lambda text: ("\ufeff" + text).encode("utf-16-be")),
    "no-last-newline": ("\f", lambda text: text.rstrip().encode()),
}
ODD_NAMES = ["a b.cu", 'it\'s "q".cu', "größe/核.cu", "-dash.cu", "back\\slash.cu", "tab\t.cu"]


def forms(text):
    files = {f"{name}.cu": encode(text.format(word)) for name, (word, encode) in FORMS.items()}
    return files | {name: text.format("").encode() for name in ODD_NAMES}


@pytest.fixture
def tree(tmp_path):
    return write_tree(tmp_path / "in", {**forms(CUDA), "data.bin": b"\0cudaFree"})


EXPECTED = {**forms(HIP), "data.bin": b"\0cudaFree"}


def test_copy(tree, tmp_path):
    before = read_tree(tree)
    assert porter("port", tree, "-o", tmp_path / "out").returncode == 0
    assert read_tree(tmp_path / "out") == EXPECTED
    assert read_tree(tree) == before


def test_in_place(tree):
    assert porter("port", tree, "--in-place").returncode == 0
    assert read_tree(tree) == EXPECTED
    assert porter("port", tree).stdout == ""


@pytest.mark.parametrize(
    "tool", [["git", "apply"], ["patch", "-p1", "--binary"]], ids=["git", "patch"]
)
def test_patch(tree, tmp_path, tool):
    if not shutil.which(tool[0]):
        pytest.skip(f"{tool[0]} is not installed")
    subprocess.run(["git", "init", "-q", tmp_path], check=True)  # the tree is a subfolder
    before = read_tree(tree)
    patch = porter("port", tree, text=False).stdout
    assert read_tree(tree) == before
    subprocess.run(tool, input=patch, cwd=tree, check=True, capture_output=True)
    assert read_tree(tree) == EXPECTED


def test_modes_links_and_left_out_files(tmp_path):
    cuda = CUDA.format("")
    names = ["a.cu", "build/x.cu", "vendor/y.cu", "sub/keep.gen.cu", "sub/z.gen.cu", ".git/q.cu"]
    tree = write_tree(tmp_path / "in", dict.fromkeys(names, cuda))
    write_tree(tree, {".gitignore": "build/\n*.gen.cu\n", "sub/.gitignore": "!keep.gen.cu\n"})
    outside = write_tree(tmp_path / "outside", {"o.cu": cuda})
    (tree / "a.cu").chmod(0o750)
    (tree / "alias.cu").symlink_to("a.cu")
    (tree / "out.cu").symlink_to(outside / "o.cu")
    (tree / "folder").symlink_to(outside)
    os.mkfifo(tree / "pipe.cu")
    for mode, result in ((["-o", tmp_path / "out"], tmp_path / "out"), (["--in-place"], tree)):
        run = porter("port", tree, "--exclude", "vendor", *mode)
        assert "out.cu:1:1: warning: not ported: it is a link that leaves the tree" in run.stderr
        assert "[skipped-file]" in run.stderr
        ported = {name for name in names[:-1] if "hipFree" in (result / name).read_text()}
        assert ported == {"a.cu", "sub/keep.gen.cu"}
        assert (result / "a.cu").stat().st_mode & 0o777 == 0o750
        assert os.fspath((result / "alias.cu").readlink()) == "a.cu"
    assert not (tmp_path / "out/.git").exists()
    assert read_tree(outside) == {"o.cu": cuda.encode()}


def test_copy_refuses_its_input_and_other_files(tmp_path):
    tree = write_tree(tmp_path / "in", {"a.cu": CUDA.format("")})
    for destination in (tree, tmp_path, tree / "a.cu"):
        assert porter("port", tree, "-o", destination).returncode == 2
    assert read_tree(tmp_path) == {"in/a.cu": CUDA.format("").encode()}
    out = tree / "out"
    assert [porter("port", tree, "-o", out).returncode for _ in range(2)] == [0, 0]
    (out / "a.cu").write_text("my edits")
    refused = porter("port", tree, "-o", out)
    assert (refused.returncode, (out / "a.cu").read_text()) == (2, "my edits")
    assert "a.cu" in refused.stderr
    assert porter("port", tree, "-o", out, "--overwrite").returncode == 0
    assert read_tree(out) == {"a.cu": HIP.format("").encode()}


def test_one_file(tmp_path):
    tree = write_tree(tmp_path / "in", {"a.cu": CUDA.format(""), "other.cu": CUDA.format("")})
    porter("port", tree / "a.cu", "-o", tmp_path / "out")
    assert read_tree(tmp_path / "out") == {"a.cu": HIP.format("").encode()}
    assert porter("port", tree / "a.cu", "-o", "-").stdout == HIP.format("")
    assert porter("port", "-", "-o", "-", stdin=CUDA.format("")).stdout == HIP.format("")


def test_printed_text_carries_its_support_code(hip_sdk, tmp_path):
    cuda = "__global__ void k(int* p) { *p = __shfl_sync(~0u, *p, 0); }\n"
    (tmp_path / "a.cu").write_text(porter("port", "-", stdin=cuda).stdout)
    subprocess.run(["hipcc", "--cuda-device-only", "-c", "a.cu"], cwd=tmp_path, check=True)


def test_output_is_the_same_for_any_number_of_jobs(tmp_path):
    kernel = '#include "../w.h"\n__global__ void k(int* p) {{ p[{}] = __ballot_sync(~0u, W); }}\n'
    files = {f"d{n % 7}/f{n}.cu": kernel.format(n) for n in range(120)}
    tree = write_tree(tmp_path, {**files, "w.h": "#define W 32\n"})
    runs = [porter("port", tree, "-v", "-j", jobs) for jobs in (1, 3)]
    assert runs[0].stdout.count("+++ ") == 121
    assert (runs[0].stdout, runs[0].stderr) == (runs[1].stdout, runs[1].stderr)
