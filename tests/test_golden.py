"""Every golden case: it matches, its patch applies, a second port is idle, and it compiles."""

import shutil
import subprocess

import pytest

from porter import golden
from porter.engine.tree import Wanted, port_tree
from porter.languages import is_header
from porter.project.discover import discover
from porter.rules import all_rules
from tests.helpers import ROOT, porter, read_tree, rules_reversed, write_tree
from tests.keep.helpers import FOR_AMD

CASES = golden.find_cases(ROOT / "golden")


def each_of(cases):
    ids = [case.relative_to(ROOT / "golden").as_posix() for case in cases]
    return pytest.mark.parametrize("case", cases, ids=ids)


each_case = each_of(CASES)
each_case_with_units = each_of(
    [
        case
        for case in CASES
        if any(path.suffix in (".cu", ".cpp") for path in (case / "input").rglob("*"))
    ]
)
each_program = each_of(
    [
        ROOT / "golden" / name
        for name in (
            "language/vectors",
            "language/lenient",
            "language/what-nvcc-allows",
            "keep/sources",
        )
    ]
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
def test_the_order_of_rules_within_a_stage_makes_no_difference(case):
    with rules_reversed():
        fresh = golden.fresh_files(golden.port_case(case))
    assert golden.differences(case, fresh).decode("latin-1") == ""


def test_every_rule_fires_in_some_case(monkeypatch):
    silent = {rule.check for rule in all_rules()}

    def watched(rule):
        def check(unit):
            for outcome in rule.check(unit):
                silent.discard(rule.check)
                yield outcome

        return rule._replace(check=check)

    rules = [watched(rule) for rule in all_rules()]
    monkeypatch.setattr("porter.engine.file.all_rules", lambda: rules)
    for case in CASES:
        golden.port_case(case)
    assert sorted(check.__name__ for check in silent) == []


@each_program
def test_programs_pass_their_own_checks(case, tmp_path, hip_sdk):
    work = write_tree(tmp_path, expected_tree(case))
    done = porter("run", "main.cu", "--arch", "gfx942,gfx1100", cwd=work)
    assert done.returncode == 0, done.stderr


@each_case_with_units
def test_units_compile_unless_porter_reports_an_error(case, tmp_path, hip_sdk):
    port = golden.port_case(case)
    work = write_tree(tmp_path, expected_tree(case))
    units = [f.path for f in port.files if f.language == "cuda" and not is_header(f.path)]
    assert units
    command = [
        "hipcc",
        f"--offload-arch={port.settings.targets[0].name}",
        "-std=c++17",
        "-w",
        "-I.",
        *(FOR_AMD if port.settings.keep_cuda else ()),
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
