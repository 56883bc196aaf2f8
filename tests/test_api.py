"""The Python API: its arguments, its agreement with the command line, and shared state."""

import subprocess
import sys
from pathlib import Path

import pytest

import porter as package
from porter import PorterError, port_paths, port_text
from tests.helpers import ROOT, porter, write_tree

CUDA = "cudaStream_t s;\n"
# Enough files for workers to be started.
MANY = {f"f{number}.cu": CUDA for number in range(100)}


def printed_by(program, *arguments):
    """In a new interpreter, where nothing is loaded yet and the state is the program's own."""
    command = [sys.executable, "-c", program, *map(str, arguments)]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()


def test_results_are_of_the_exported_types_and_agree_with_the_command_line(tmp_path):
    assert set(package.__all__) == set(
        "Finding PortedText PortedTree PorterError port_paths port_text".split()
    )
    text = port_text("cudaStream_t s; cudnnHandle_t h;")
    assert isinstance(text, package.PortedText)
    assert "hipStream_t s;" in text.text
    assert [finding.code for finding in text.findings] == ["no-equivalent"]
    tree = port_paths(write_tree(tmp_path, {"a.cu": "void f() { k<<<1, 64>>>(); }"}), launch="ggl")
    assert isinstance(tree, package.PortedTree)
    assert b"hipLaunchKernelGGL" in tree.files["a.cu"]
    assert tree.patch.decode() == porter("port", tmp_path, "--launch", "ggl").stdout


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_marks_and_line_ends_are_treated_as_on_the_command_line(mark, end):
    text = mark + "// caf\udce9\ncudaStream_t s;\ncudnnHandle_t h;\n".replace("\n", end)
    run = porter("port", "-", stdin=text.encode("utf-8", "surrogateescape"), text=False)
    ported, [finding] = port_text(text)
    assert ported.encode("utf-8", "surrogateescape") == run.stdout
    assert ported.startswith(mark) and "hipStream_t" in ported
    assert (finding.line, finding.column) == (3, 1)


@pytest.mark.parametrize(
    "form",
    [
        lambda tree: "*.cuh",
        lambda tree: ["*.cuh"],
        lambda tree: {"*.cuh"},
        lambda tree: iter(["*.cuh"]),
        lambda tree: Path("b.cuh"),
        lambda tree: tree / "in [c]/b.cuh",
        lambda tree: tree.glob("*/*.cuh"),
    ],
)
def test_forms_of_exclude(tmp_path, form):
    tree = write_tree(tmp_path, {"a.cu": CUDA, "in [c]/b.cuh": CUDA})
    assert list(port_paths(tree, exclude=form(tree)).files) == ["a.cu"]


@pytest.mark.parametrize("form", [str, Path, lambda path: [path], lambda path: iter([str(path)])])
def test_forms_of_maps_and_paths(tmp_path, form):
    write_tree(tmp_path, {"a.cu": "cudnnHandle_t h;", "my.tsv": "cudnnHandle_t\tmine_t\n"})
    assert "mine_t h;" in port_text("cudnnHandle_t h;", maps=form(tmp_path / "my.tsv")).text
    result = port_paths(form(tmp_path / "a.cu"), maps=form(tmp_path / "my.tsv"))
    assert b"mine_t h;" in result.files["a.cu"]


@pytest.mark.parametrize("form", [list, tuple, iter, set, ",".join])
def test_forms_of_arch(tmp_path, form):
    write_tree(tmp_path, {"Makefile": "a: a.cu\n\tnvcc -arch=sm_80 a.cu\n"})
    patch = port_paths(tmp_path, arch=form(["gfx1100", "gfx90a"])).patch.decode()
    assert patch == porter("port", tmp_path, "--arch", "gfx1100,gfx90a").stdout
    assert "gfx1100" in patch and "gfx90a" in patch


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *[("arch", value) for value in ("sm_80", "", [], 942, None, [942], b"gfx942")],
        *[("warp", value) for value in ("wide", None, ["keep"])],
        ("launch", 1),
        *[("maps", value) for value in (1, None, b"m.tsv", [None], {"a": "b"}, "a\0b")],
        *[("exclude", value) for value in (1, None, b"*.h", [["*.h"]], Path("/elsewhere"))],
        *[("jobs", value) for value in (0, -1, "2", 1.5, True)],
    ],
)
def test_a_bad_option_is_named(tmp_path, option, value):
    with pytest.raises(PorterError, match=option):
        port_paths(write_tree(tmp_path, {"a.cu": CUDA}), **{option: value})


@pytest.mark.parametrize("paths", [None, 1, b".", [], [1], "a\0b", "\ud800"])
def test_bad_paths(paths):
    with pytest.raises(PorterError, match="paths"):
        port_paths(paths)


@pytest.mark.parametrize("text", [CUDA.encode(), None, Path("a.cu"), [CUDA], "\ud800", "a\0b"])
def test_bad_text(text):
    with pytest.raises(PorterError, match="text"):
        port_text(text)


FROM_THREADS = """
import sys, warnings, porter
from concurrent.futures import ThreadPoolExecutor
tree, port_paths = sys.argv[1], porter.port_paths
import libcst  # which may add warning filters of its own
state = (sys.getrecursionlimit(), list(warnings.filters))
sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(4) as threads:
    results = list(threads.map(lambda _: port_paths(tree), range(100)))
alone = port_paths(tree)
print(sum(result != alone for result in results), state == (sys.getrecursionlimit(), warnings.filters))
"""


def test_four_threads_get_what_one_gets(tmp_path):
    files = {
        "main.cu": '__global__ void k(float* p) {\n  float v = *p;\n#include "sum.inl"\n}\n',
        "sum.inl": "v += __shfl_down_sync(0xffffffff, v, 16);\n",
        "k.py": 'import cupy\ncupy.RawKernel("__global__ void k() { __syncwarp(); }", "k")\n',
    }
    assert b"porter_support/warp.h" in port_paths(write_tree(tmp_path, files)).files["main.cu"]
    assert printed_by(FROM_THREADS, tmp_path) == "0 True"


def test_workers_start_while_other_threads_port(tmp_path):
    program = """
import sys, threading, porter
done = threading.Event()
def keep_porting():
    while not done.is_set():
        porter.port_text("void f() { cudaFree(0); }" * 300)
for _ in range(3):
    threading.Thread(target=keep_porting).start()
try:
    print({len(porter.port_paths(sys.argv[1], jobs=2).files) for _ in range(6)})
finally:
    done.set()
"""
    assert printed_by(program, write_tree(tmp_path, MANY)) == "{100}"


def test_workers_from_a_worker_of_the_callers_pool(tmp_path):
    program = """
import multiprocessing, sys, porter
with multiprocessing.Pool(1) as pool:
    print(len(pool.apply(porter.port_paths, [sys.argv[1]], {"jobs": 2}).files))
"""
    assert printed_by(program, write_tree(tmp_path, MANY)) == "100"


def test_workers_leave_the_collector_alone(tmp_path):
    program = """
import gc, sys, porter
kept = [[]]
gc.freeze()
gc.disable()
porter.port_paths(sys.argv[1], jobs=2)
print(any(found is kept for found in gc.get_objects()), gc.isenabled())
"""
    assert printed_by(program, write_tree(tmp_path, MANY)) == "False False"


@pytest.mark.parametrize(
    ("top", "form", "left"),
    [
        ("sub", lambda: Path("sub/b.cu"), "b.cu"),
        ("sub", lambda: Path("sub").glob("b*"), "b.cu"),
        ("sub", lambda: Path("b.cu"), "b.cu"),
        (".", lambda: str(Path.cwd() / "x[1].cu"), "x[1].cu"),
        (".", lambda: Path("x[1].cu"), "x[1].cu"),
        (".", lambda: Path("a.cu"), "a.cu"),
    ],
)
def test_an_excluded_path_is_that_one_place(tmp_path, monkeypatch, top, form, left):
    names = ("a.cu", "x[1].cu", "sub/a.cu", "sub/b.cu", "sub/deep/b.cu")
    monkeypatch.chdir(write_tree(tmp_path, dict.fromkeys(names, CUDA)))
    assert port_paths(top).files.keys() - port_paths(top, exclude=form()).files.keys() == {left}


FORK_DURING_A_PORT = """
import multiprocessing, sys, threading, time
import porter, porter.api

started, port_tree = threading.Event(), porter.api.port_tree
def slow(*arguments):
    started.set()
    time.sleep(0.5)
    return port_tree(*arguments)
porter.api.port_tree = slow
threading.Thread(target=porter.port_paths, args=sys.argv[1:]).start()
started.wait()
child = multiprocessing.get_context("fork").Process(target=porter.port_text, args=["int a;"])
child.start()
child.join(60)
child.kill()
sys.exit(child.exitcode != 0)
"""


def test_a_process_forked_during_a_port_can_port(tmp_path):
    write_tree(tmp_path, {"a.cu": CUDA})
    subprocess.run([sys.executable, "-c", FORK_DURING_A_PORT, tmp_path], cwd=ROOT, check=True)
