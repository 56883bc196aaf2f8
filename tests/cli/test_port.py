"""Options, configuration, exit statuses and messages."""

import os
import pty
import subprocess
import sys

import pytest

from tests.helpers import ROOT, porter, write_tree

LAUNCH = "void f() { k<<<1, 64>>>(); }\n"


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (LAUNCH, ["--strict"], 0),
        ("cudnnHandle_t h;", [], 1),
        ("#define G(x) cuda##x\n", [], 0),
        ("#define G(x) cuda##x\n", ["--strict"], 1),
    ],
)
def test_exit_status_and_output_is_written_anyway(tmp_path, text, options, status):
    run = porter("port", write_tree(tmp_path, {"a.cu": text}), *options)
    assert run.returncode == status
    assert run.stdout.startswith("--- a/a.cu\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.cu"], "cannot read missing.cu: No such file or directory"),
        ([".", "--arch", "gfx94"], "Did you mean 'gfx942'?"),
        ([".", "--warp", "nativ"], "Did you mean 'native'?"),
        ([".", "--report", "r.txt"], "r.txt"),
        ([".", "--map", "none.tsv"], "none.tsv"),
        ([".", "--in-place", "-o", "out"], "--in-place"),
        ([".", "-o", "-"], "exactly one file"),
        ([".", "--patch", "a.cu"], "named like a source file"),
    ],
)
def test_bad_usage(tmp_path, arguments, message):
    run = porter("port", *arguments, cwd=write_tree(tmp_path, {"a.cu": LAUNCH}))
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize(
    "config",
    [
        {"porter.toml": 'launch = "ggl"'},
        {"porter.toml": '\ufeff\r\n  launch  =  "ggl" \r\n\r\narch = ["gfx90a"]\r\n'},
        {"porter.toml": 'launch = "ggl"'.encode("utf-16")},
        {"pyproject.toml": '[project]\nname = "x"\n[tool.porter]\nlaunch = "ggl"'},
    ],
)
def test_configuration_applies_under_the_command_line(tmp_path, config):
    tree = write_tree(tmp_path, {"src/a.cu": LAUNCH, **config})
    assert "hipLaunchKernelGGL" in porter("port", tree / "src").stdout
    assert "hipLaunchKernelGGL" not in porter("port", tree, "--launch", "chevron").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\nlanch = "ggl"', "porter.toml:2: unknown key 'lanch'. Did you mean 'launch'?"),
        ('arch = "gfx9420"', "porter.toml:1: unknown --arch 'gfx9420'. Did you mean 'gfx942'?"),
        ('strict = "yes"', "porter.toml:1: strict must be true or false"),
        ("\n\nwarp = keep", "line 3"),
    ],
)
def test_bad_configuration(tmp_path, text, message):
    run = porter("port", write_tree(tmp_path, {"a.cu": LAUNCH, "porter.toml": text}))
    assert run.returncode == 2
    assert message in run.stderr


def test_users_table_wins(tmp_path):
    files = {"a.cu": "cudnnHandle_t h;", "my.tsv": "cudnnHandle_t\tmiopenHandle_t\n"}
    run = porter("port", write_tree(tmp_path, {**files, "porter.toml": 'map = "my.tsv"'}))
    assert run.returncode == 0
    assert "+miopenHandle_t h;" in run.stdout


def test_source_text_cannot_steer_the_terminal(tmp_path):
    run = porter("port", write_tree(tmp_path, {"a.cu": "cudnnHandle_t h; // \x1b[2J"}))
    assert "\\x1b[2J" in run.stderr
    assert "\x1b" not in run.stderr


def test_progress_shows_only_at_a_terminal(tmp_path):
    tree = write_tree(tmp_path, {"a.cu": LAUNCH, "b.cu": LAUNCH})
    program = "import porter.output.terminal as t, porter.cli as c; t._QUIET_SECONDS = 0; c.main()"
    command = [sys.executable, "-c", program, "port", tree]
    assert (
        b"1 of 2" not in subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stderr
    )
    screen, terminal = pty.openpty()
    subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"Ported 1 of 2 files" in os.read(screen, 4096)


def test_check_shows_a_diff_then_updates(tmp_path):
    case = write_tree(tmp_path / "mine/case", {"input/a.cu": "cudaStream_t s;\n"})
    assert porter("check", tmp_path, "--update").returncode == 0
    assert porter("check", tmp_path).returncode == 0
    write_tree(case, {"expected/a.cu": "wrong\n", "expected/stale.cu": "old\n"})
    run = porter("check", tmp_path)
    assert run.returncode == 1
    assert {"-wrong", "+hipStream_t s;", "-old"} <= set(run.stdout.splitlines())
    porter("check", tmp_path, "--update")
    assert porter("check", tmp_path).returncode == 0
    assert porter("check", case / "input").returncode == 2
