"""Every golden case: it matches, its patch applies, a second port is idle, and it compiles."""

import shutil
import subprocess

import pytest

from porter import golden
from porter.discover import discover
from porter.engine.tree import Wanted, port_tree
from porter.languages import is_header
from tests.helpers import ROOT, read_tree, write_tree

CASES = golden.find_cases(ROOT / "golden")
each_case = pytest.mark.parametrize(
    "case", CASES, ids=[case.relative_to(ROOT / "golden").as_posix() for case in CASES]
)


def expected_tree(case):
    return read_tree(case / "input") | read_tree(case / "expected")


@each_case
def test_output_matches(case):
    fresh = golden.fresh_files(golden.port_case(case))
    assert golden.differences(case, fresh).decode("latin-1") == ""


@each_case
def test_patch_applies_and_second_port_changes_nothing(case, tmp_path):
    port = golden.port_case(case)
    work = shutil.copytree(case / "input", tmp_path / "work")
    if port.patch:
        subprocess.run(
            ["git", "apply", "--whitespace=nowarn"], input=port.patch, cwd=work, check=True
        )
    assert read_tree(work) == expected_tree(case)
    again = port_tree(discover([work], port.settings.exclude), port.settings, Wanted(patch=True))
    assert again.patch == b""


@each_case
def test_units_compile_unless_porter_reports_an_error(case, tmp_path, hip_sdk):
    port = golden.port_case(case)
    work = write_tree(tmp_path, expected_tree(case))
    units = [f.path for f in port.files if f.language == "cuda" and not is_header(f.path)]
    command = [
        "hipcc",
        f"--offload-arch={port.settings.targets[0].name}",
        "-std=c++17",
        "-w",
        "-I.",
    ]
    builds = [
        subprocess.run(
            [*command, "-x", "hip", "-c", unit, "-o", "/dev/null"], cwd=work, capture_output=True
        )
        for unit in units
    ]
    errors = b"".join(build.stderr for build in builds if build.returncode).decode("latin-1")
    if not any(finding.severity == "error" for finding in port.findings):
        assert errors == ""
    elif any(f.severity == "error" and f.path in units for f in port.findings):
        assert errors, "porter reports an error in a port that compiles"
