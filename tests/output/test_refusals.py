"""No output replaces a user's file unasked, or writes through a link."""

import os
import subprocess
import sys

import pytest

from porter.output.locking import sole_writer
from tests.helpers import ROOT, porter, read_tree, write_tree

CUDA = "__global__ void k(int* p) { *p = __shfl_sync(~0u, *p, 0); }\n"
PROJECT = {
    "a.cu": CUDA,
    "sub/b.cu": CUDA,
    "sub/c.cu": CUDA,
    "lib/d.cu": CUDA,
    "Makefile": "all:\n",
    "porter.toml": 'map = "../listed.tsv"\n',
    "README.md": "# Ours\n",
    "docs/SUMMARY.md": "* [Guide](index.html)\n",
    "docs/index.html": "<!DOCTYPE html>\n<title>Guide</title>\n",
    "package.json": '{"version": 1}\n',
    "LICENSE": "MIT\n",
}
OUTSIDE = {
    "listed.tsv": "cudnnA\tmineA\n",
    "given.tsv": "cudnnB\tmineB\n",
    "other.cfg": "jobs = 1\n",
    "commands.json": "[]\n",
    "stray.cu": CUDA,
    "notes.md": "Ours\n",
}


@pytest.fixture
def project(tmp_path):
    return write_tree(write_tree(tmp_path, OUTSIDE) / "project", PROJECT)


def refusal(command, cwd, top):
    before = (read_tree(top), sorted(top.rglob("*")))
    run = porter(*command.split(), cwd=cwd, stdin=CUDA)
    assert (run.returncode, run.stdout) == (2, ""), run.stderr
    assert (read_tree(top), sorted(top.rglob("*"))) == before
    return run.stderr


@pytest.mark.parametrize(
    "command",
    [
        "port sub/b.cu sub/c.cu --patch a.cu",
        "port a.cu -o - --patch a.cu",
        "port - --patch a.cu",
        "port . --patch porter.toml",
        "port sub --patch Makefile",
        "port sub --patch LICENSE",
        "port . --patch ../stray.cu",
        "port . --patch ../listed.tsv",
        "port . --map ../given.tsv --patch ../given.tsv",
        "port . --config ../other.cfg --patch ../other.cfg",
        "port . --in-place --patch new.patch --report README.md",
        "port . -o ../out --report package.json",
        "port . -o ../out --report ../out/README.md",
        "scan . --report README.md",
        "scan sub --report docs/SUMMARY.md",
        "scan sub --report new.json --report docs/index.html",
    ],
)
def test_a_users_file_is_replaced_only_with_overwrite(project, command):
    name = command.split()[-1]
    said = refusal(command, project, project.parent)
    assert name in said and "--overwrite" in said
    assert porter(*command.split(), "--overwrite", cwd=project, stdin=CUDA).returncode == 0
    assert b"hip" in (project / name).read_bytes().lower()


@pytest.mark.parametrize(
    "options",
    ["--report README.md", "--compile-commands ../commands.json --report ../commands.json"],
)
def test_verify_refuses_too(project, options):
    assert "would replace" in refusal(f"verify . {options}", project, project.parent)


def test_verify_takes_overwrite(hip_sdk, tmp_path):
    write_tree(tmp_path, {"a.cpp": "int a;\n", "README.md": "# Ours\n"})
    assert (
        porter("verify", ".", "--report", "README.md", "--overwrite", cwd=tmp_path).returncode == 0
    )
    assert "HIP port" in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize("mark", [".git/HEAD", "CMakeLists.txt", None])
def test_a_project_reaches_above_the_ported_folder(tmp_path, mark):
    top = write_tree(tmp_path / "top", {"src/gpu/a.cu": CUDA, "docs/guide.md": "Ours\n"})
    if mark:
        write_tree(top, {mark: "\n"})
        command, cwd = "scan . --report ../../docs/guide.md", top / "src/gpu"
    else:
        command, cwd = "scan src --report docs/guide.md", top
    assert "a file of the project" in refusal(command, cwd, tmp_path)


@pytest.mark.parametrize("target", ["a.cu", "README.md", "../notes.md", "absent.cu", "link.patch"])
def test_a_link_is_judged_by_where_it_leads(project, target):
    (project / "link.patch").symlink_to(target)
    assert "link.patch" in refusal("port . --patch link.patch", project, project.parent)


@pytest.mark.parametrize(
    "options",
    [
        "--patch r.md --report r.md",
        "--patch r --report r/r.md",
        "--report r.json --patch docs",
        "--report r.json --patch a.cu/x.patch",
        "-o ../out --patch ../out",
        "-o ../out --patch ../out/sub",
        "-o ../out --patch ../out/a.cu",
        "-o ../out --patch ../out/porter_support/warp.h",
        "-o ../out --report ../out/absolute/index.html",
        "-o a.cu/out --report r.json",
        "-o loop",
        "--in-place --patch a.cu",
    ],
)
def test_outputs_that_cannot_all_be_written_are_refused_even_with_overwrite(project, options):
    (project / "loop").symlink_to("loop")
    (project / "absolute").symlink_to(project / "docs")
    said = refusal(f"port . --overwrite {options}", project, project.parent)
    assert said.startswith("porter: error:")


@pytest.mark.parametrize(
    "options",
    ["--patch changes.txt", *(f"--report r.{suffix}" for suffix in "md json html sarif".split())],
)
def test_an_empty_file_and_an_earlier_output_are_replaced(project, options):
    output = project / options.split()[1]
    output.touch()
    assert porter("port", "sub", *options.split(), cwd=project).returncode == 0
    first = output.read_bytes()
    assert porter("port", ".", *options.split(), cwd=project).returncode == 0
    assert output.read_bytes() not in (first, b"")


def test_a_summary_outside_the_project_is_replaced(project, tmp_path):
    (project / "link.md").symlink_to("../ci/step_summary_1")
    for cwd, name, written in [
        (project, "../notes.md", "notes.md"),
        (project, "link.md", "ci/step_summary_1"),
        (tmp_path, "ci/summary.md", "ci/summary.md"),
    ]:
        write_tree(tmp_path, {written: "An earlier step\n"})
        assert porter("scan", project, "--report", name, cwd=cwd).returncode == 0
        assert (tmp_path / written).read_text().startswith("## HIP port")


def test_a_patch_to_standard_output_adds_to_a_log(project, tmp_path):
    command = [sys.executable, "-m", "porter", "port", project, "--patch", "/dev/stdout"]
    with (tmp_path / "notes.md").open("a") as log:
        subprocess.run(command, cwd=ROOT, stdout=log, stderr=subprocess.DEVNULL, check=True)
    assert (tmp_path / "notes.md").read_text().startswith("Ours\n--- a/")


@pytest.mark.parametrize("paths", [".", "sub lib", "sub/b.cu lib/d.cu"])
def test_a_copy_is_never_written_through_links(project, tmp_path, paths):
    porter("port", *paths.split(), "-o", "../clean", cwd=project)
    before, out = read_tree(project), tmp_path / "out"
    (out / "lib").mkdir(parents=True)
    (out / "sub").symlink_to(project / "sub")
    (out / "porter_support").symlink_to(project / "docs")
    os.link(project / "lib/d.cu", out / "lib/d.cu")
    if paths == ".":
        (out / "a.cu").symlink_to(project / "a.cu")
        (out / "LICENSE").symlink_to(project / "absent")
    assert "--overwrite" in refusal(f"port {paths} -o ../out", project, tmp_path)
    assert porter("port", *paths.split(), "-o", out, "--overwrite", cwd=project).returncode == 0
    assert read_tree(project) == before
    assert read_tree(out) == read_tree(tmp_path / "clean")


def test_a_report_in_the_copy_is_not_written_through_a_link(project, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/r.md").symlink_to(project / "README.md")
    assert "a link" in refusal(
        "port . -o ../out --overwrite --report ../out/r.md", project, tmp_path
    )


def test_a_copy_does_not_replace_what_the_input_links_to(project, tmp_path):
    write_tree(tmp_path, {"out/real.cu": CUDA})
    (project / "real.cu").symlink_to("../out/real.cu")
    assert "overwrite the input" in refusal("port . -o ../out --overwrite", project, tmp_path)


def test_a_copy_into_a_link_goes_where_it_leads(project, tmp_path):
    (tmp_path / "link").symlink_to("absent")
    assert porter("port", project, "-o", tmp_path / "link").returncode == 0
    assert "hip_runtime.h" in (tmp_path / "absent/a.cu").read_text()


def test_a_support_header_that_is_not_text_is_kept(project):
    write_tree(project, {"porter_support/warp.h": "// Ours\n".encode("utf-16-le")})
    assert "porter_support/warp.h" in refusal("port . --in-place", project, project)


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("expected", "input"),
        ("expected/a.cu", "../input/a.cu"),
        ("expected/sub", "../input/sub"),
        ("findings.txt", "input/README.md"),
    ],
)
def test_update_does_not_write_through_links(tmp_path, link, target):
    files = {"a.cu": CUDA, "sub/b.cu": CUDA, "README.md": "Ours\n"}
    before = read_tree(write_tree(tmp_path / "input", files))
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(target)
    (tmp_path / "findings.txt").touch()
    assert porter("check", tmp_path, "--update").returncode == 0
    assert read_tree(tmp_path / "input") == before
    assert porter("check", tmp_path).returncode == 0


def test_update_keeps_what_is_not_golden(tmp_path):
    write_tree(tmp_path, {"a/input/a.cu": CUDA, "b/input/a.cu": CUDA, "b/expected/sums.csv": "1\n"})
    assert "sums.csv" in refusal("check . --update", tmp_path, tmp_path)
    (tmp_path / "b/findings.txt").touch()
    (tmp_path / "b/input/sums.csv").symlink_to("../expected/sums.csv")
    assert "is a link" in refusal("check . --update", tmp_path, tmp_path)


@pytest.mark.parametrize(
    ("cwd", "command"),
    [(".", "scan sub --report docs/SUMMARY.md"), ("sub", "scan . --report ../NOTES.md")],
)
def test_a_folder_of_sources_is_a_project_with_nothing_else_to_mark_it(tmp_path, cwd, command):
    files = {"a.cu": CUDA, "sub/b.cu": CUDA, "docs/SUMMARY.md": "Ours\n", "NOTES.md": "Ours\n"}
    top = write_tree(tmp_path / "project", files)
    assert "a file of the project" in refusal(command, top / cwd, top)


def test_a_patch_may_be_named_after_a_build_file(project):
    assert porter("port", "a.cu", "--patch", "Makefile.patch", cwd=project).returncode == 0
    assert (project / "Makefile.patch").read_text().startswith("--- a/a.cu")


def test_a_file_that_reaches_the_output_folder_during_the_port_is_kept(project, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    command = [sys.executable, "-m", "porter", "port", project, "-o", out]
    with sole_writer(out):
        run = subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True)
        assert "waiting for another run" in run.stderr.readline()
        (out / "a.cu").write_text("// another run's\n")
    assert "already holds other files" in run.communicate()[1]
    assert (run.returncode, read_tree(out)) == (2, {"a.cu": b"// another run's\n"})
