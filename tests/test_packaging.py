"""porter works outside the checkout: from a built wheel, and from a git URL."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.helpers import ROOT, porter

EXAMPLE = ROOT / "examples/reduce"
SHIPPED = ("porter", "mappings", "templates")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A git repository of the sources, so that builds leave nothing in the real one."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Sources"]):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    return folder


def pip(*arguments):
    options = ["-q", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *options], check=True)


def assert_ports_like_the_checkout(requirement, tmp_path):
    site = tmp_path / "site"
    pip("install", "--no-compile", "--target", site, requirement)
    environment = {**os.environ, "PYTHONPATH": str(site)}

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    where = run(sys.executable, "-c", "import porter.tables.tsv as t; print(t.MAPPINGS, end='')")
    assert where == str(site / "porter/mappings")
    assert run(site / "bin/porter", "port", EXAMPLE) == porter("port", EXAMPLE).stdout != ""


def test_wheel_holds_every_file_and_works(checkout, tmp_path):
    pip("wheel", "-w", tmp_path, checkout)
    (wheel,) = tmp_path.glob("*.whl")
    tracked = subprocess.check_output(
        ["git", "ls-files", *SHIPPED], cwd=checkout, text=True
    ).split()
    wanted = {path if path.startswith("porter/") else f"porter/{path}" for path in tracked}
    assert {
        name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name
    } == wanted
    assert_ports_like_the_checkout(wheel, tmp_path)


def test_install_from_a_git_url(checkout, tmp_path):
    assert_ports_like_the_checkout(f"git+{checkout.as_uri()}", tmp_path)


def test_example_builds_and_passes_on_both_wavefront_sizes(hip_sdk, tmp_path):
    assert porter("port", EXAMPLE, "-o", tmp_path).returncode == 0
    subprocess.run(["make"], cwd=tmp_path, check=True, capture_output=True)
    run = porter("run", tmp_path / "reduce.cu", "--arch", "gfx942,gfx1100")
    assert run.returncode == 0, run.stderr
    assert "PASS" in run.stdout
