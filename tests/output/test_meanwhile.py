"""What others do to a tree while `--in-place` is working on it."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.helpers import ROOT, porter, read_tree, write_tree
from tests.output.test_nothing_lost import FILES as WIDENED
from tests.output.test_nothing_lost import porter_after, signal_at_rename

SAVED = "cudaEvent_t saved_meanwhile;\n"
FILES = {
    "alone.cu": "cudaStream_t s;\n",
    "build.sh": "#!/bin/sh\nnvcc -arch=sm_80 main.cu\n",
    # Only the original of the first shows that the second needs a support header.
    "inner.inl": "v += __shfl_down_sync(0xffffffff, v, 16);\n",
    "main.cu": '__global__ void k(float* p) {\n  float v = *p;\n#include "inner.inl"\n}\n',
    "sub/b.cu": "cudaStream_t b;\n",
}


def start(*arguments):
    command = [sys.executable, "-m", "porter", "port", *map(str, arguments), "--in-place"]
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True)


@contextmanager
def paused(tree, scratch, *options):
    """A run that has ported all and written nothing: it waits for its patch to be read."""
    report, patch = scratch / "gate.json", scratch / "gate.patch"
    os.mkfifo(report)
    os.mkfifo(patch)
    with start(tree, "--report", report, "--patch", patch, *options) as run:
        report.read_bytes()
        try:
            yield run
        finally:
            patch.read_bytes()
            run.said = run.stderr.read()


def save(path):
    with path.open("a") as file:
        file.write(SAVED)


def assert_rerun_gives_the_port_of(files, tree, *options):
    fresh = write_tree(tree.with_name(f"{tree.name}-undisturbed"), files)
    assert porter("port", fresh, "--in-place", *options).returncode == 0
    assert porter("port", tree, "--in-place", *options).returncode == 0
    assert read_tree(tree) == read_tree(fresh)


@pytest.fixture
def tree(tmp_path):
    return write_tree(tmp_path / "tree", FILES)


@pytest.mark.parametrize("name", ["main.cu", "inner.inl", "build.sh"])
def test_a_saved_file_stays_and_a_rerun_finishes(tree, tmp_path, name):
    with paused(tree, tmp_path) as run:
        save(tree / name)
    assert run.returncode == 2
    assert f"{name} was left as it is: it was changed while porter was working" in run.said
    assert (tree / name).read_text() == FILES[name] + SAVED
    assert "hipStream_t" in (tree / "alone.cu").read_text()
    assert_rerun_gives_the_port_of(FILES | {name: FILES[name] + SAVED}, tree)


def test_a_save_that_keeps_the_size_and_the_time_is_seen_with_workers_too(tmp_path):
    tree = write_tree(tmp_path / "tree", {f"{n}.cu": "cudaStream_t a;\n" for n in range(100)})
    status = (tree / "7.cu").stat()
    with paused(tree, tmp_path, "-j", 2) as run:
        (tree / "7.cu").write_text("cudaStream_t b;\n")
        os.utime(tree / "7.cu", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (run.returncode, (tree / "7.cu").read_text()) == (2, "cudaStream_t b;\n")


def test_deleted_files_and_new_links_stay_so(tree, tmp_path):
    with paused(tree, tmp_path) as run:
        (tree / "build.sh").unlink()
        for name in ("alone.cu", "sub"):
            (tree / name).rename(tmp_path / name)
            (tree / name).symlink_to(tmp_path / name)
    assert run.returncode == 2
    assert "build.sh was left as it is: it was deleted" in run.said
    assert not (tree / "build.sh").exists()
    assert (tree / "alone.cu").is_symlink()
    assert read_tree(tmp_path / "sub") == {"b.cu": FILES["sub/b.cu"].encode()}


@pytest.mark.parametrize("existed", [False, True])
def test_a_saved_support_header_stays(tree, tmp_path, existed):
    header = {"porter_support/warp.h": "// Ours\n"}
    if existed:
        write_tree(tree, {"porter_support/warp.h": "// Older\n"})
    with paused(tree, tmp_path) as run:
        write_tree(tree, header)
    assert run.returncode == 2
    assert (tree / "porter_support/warp.h").read_text() == "// Ours\n"
    assert_rerun_gives_the_port_of(FILES | header, tree)


def at_rename(count, statement):
    return (
        "import itertools\n"
        "real, numbers = os.replace, itertools.count()\n"
        "def replace(*paths):\n"
        f"    if next(numbers) == {count}: {statement}\n"
        "    real(*paths)\n"
        "os.replace = replace"
    )


def test_a_new_mode_is_kept(tree):
    setup = at_rename(0, f"os.chmod('{tree}/build.sh', 0o750)")
    assert porter_after(setup, "port", tree, "--in-place").returncode == 0
    assert (tree / "build.sh").stat().st_mode & 0o777 == 0o750
    assert "hipcc" in (tree / "build.sh").read_text()


# The renames are of the journal, the support header, Makefile, a.cu, big.cu and sum.cuh.
@pytest.mark.parametrize("count", [0, 4, 5])
def test_a_save_among_the_renames_leaves_native_sources_together(tmp_path, count):
    tree, options = write_tree(tmp_path / "tree", WIDENED), ("--warp", "native")
    setup = at_rename(count, f"open('{tree}/sum.cuh', 'a').write({SAVED!r})")
    assert porter_after(setup, "port", tree, "--in-place", *options).returncode == 2
    files = WIDENED | {"sum.cuh": WIDENED["sum.cuh"] + SAVED}
    assert all((tree / name).read_text() == files[name] for name in ("a.cu", "big.cu", "sum.cuh"))
    assert_rerun_gives_the_port_of(files, tree, *options)


def kill_before_main(tree):
    killed = porter_after(signal_at_rename(5, "SIGKILL"), "port", tree, "--in-place")
    assert killed.returncode == -signal.SIGKILL
    assert (tree / "inner.inl").read_text() != FILES["inner.inl"]
    assert (tree / "main.cu").read_text() == FILES["main.cu"]


def test_a_save_after_a_kill(tree):
    kill_before_main(tree)
    save(tree / "main.cu")
    assert_rerun_gives_the_port_of(FILES | {"main.cu": FILES["main.cu"] + SAVED}, tree)


def test_saves_on_both_sides_of_a_kill_are_kept_and_reported(tree):
    kill_before_main(tree)
    save(tree / "main.cu")
    save(tree / "inner.inl")
    run = porter("port", tree, "--in-place")
    assert run.returncode == 2 and "main.cu" in run.stderr
    assert porter("port", tree, "--in-place").returncode == 0
    assert all("saved_meanwhile" in (tree / name).read_text() for name in ("main.cu", "inner.inl"))
    assert not list(tree.rglob("*.porter-new"))


def test_a_kill_is_finished_from_the_folder_above_and_not_from_below(tree, tmp_path):
    kill_before_main(tree)
    before = read_tree(tree)
    below = porter("port", tree / "sub", "--in-place")
    assert below.returncode == 2 and f"a port of {tree} was interrupted" in below.stderr
    assert read_tree(tree) == before
    assert porter("port", tmp_path, "--in-place").returncode == 0
    assert "porter_support/warp.h" in (tree / "main.cu").read_text()
    assert not list(tree.rglob("*.porter-new"))


@pytest.mark.parametrize(("first", "second"), [(".", "."), (".", "sub"), ("sub", ".")])
def test_a_second_run_waits(tree, tmp_path, first, second):
    (tree / "build.sh").chmod(0o755)
    with paused(tree / first, tmp_path) as run:
        later = start(tree / second)
        said = later.stderr.readline()
    later.communicate()
    assert "waiting for another run" in said
    assert (run.returncode, later.returncode) == (0, 0)
    assert (tree / "build.sh").stat().st_mode & 0o777 == 0o755
    assert_rerun_gives_the_port_of(FILES, tree)


def test_a_run_on_another_folder_does_not_wait(tree, tmp_path):
    other = write_tree(tmp_path / "other", FILES)
    with paused(tree, tmp_path):
        later = start(other)
        said = later.stderr.readline()
    later.communicate()
    assert later.returncode == 0 and "waiting" not in said
