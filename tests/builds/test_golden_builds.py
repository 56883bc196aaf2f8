"""Each ported tree under golden/builds is built by its own build file. Nothing is run."""

import os
import subprocess
import tarfile

import pytest

from tests.helpers import ROOT, read_tree, write_tree

CASES = ROOT / "golden/builds"

# For each case: the command, the file that it makes, and the one GPU target in that file.
BUILDS = {
    "cmake-findcuda": ("cmake -B build && cmake --build build -j2", "build/old", "gfx942"),
    "cmake-language": (
        "cmake -B build -DCMAKE_HIP_ARCHITECTURES=gfx90a && cmake --build build -j2",
        "build/demo",
        "gfx90a",
    ),
    "make-included": ("make -j2 -C app HIP_ARCH=gfx1100", "app/app", "gfx1100"),
    "make-plain": ("make -j2 ARCH=gfx90a", "main", "gfx90a"),
    "make-toolkit": ("make -j2 app", "app", "gfx942"),
    "shell": ("bash build.sh", "libkernels.so", "gfx942"),
}
NOT_TRANSLATED = {"other-system"}
# These units gain a call into another. The cases cannot hold it, as their units must compile alone.
SEPARATELY_COMPILED = {"cmake-language": "solver/kernel.cu", "make-plain": "main.cu"}
# The cases still call these, and findings say so.
LEFT_FOR_A_PERSON = ("module", "nvidia-smi", "nvprof")


def test_no_case_is_left_out():
    assert {case.name for case in CASES.iterdir()} == {*BUILDS, *NOT_TRANSLATED}


@pytest.mark.parametrize("name", BUILDS)
def test_the_expected_tree_builds(name, tmp_path, hip_sdk, monkeypatch):
    command, product, target = BUILDS[name]
    files = read_tree(CASES / name / "input") | read_tree(CASES / name / "expected")
    work = write_tree(tmp_path / "work", files)
    if name in SEPARATELY_COMPILED:
        with (work / SEPARATELY_COMPILED[name]).open("a") as unit:
            unit.write("__device__ int twice(int);\n__global__ void k(int *p) { *p = twice(1); }\n")
    if name == "make-included":
        tarfile.open(work / "app/data.tar", "w").close()
    stand_ins = write_tree(tmp_path / "bin", dict.fromkeys(LEFT_FOR_A_PERSON, "#!/bin/sh\n"))
    for program in stand_ins.iterdir():
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(stand_ins), prepend=os.pathsep)
    monkeypatch.delenv("ROCM_PATH", raising=False)

    build = subprocess.run(["sh", "-c", command], cwd=work, capture_output=True, text=True)

    assert build.returncode == 0, build.stderr
    made = (work / product).read_bytes()
    known = ("gfx906", "gfx90a", "gfx942", "gfx1100")
    assert [gfx for gfx in known if f"amdhsa--{gfx}".encode() in made] == [target]
