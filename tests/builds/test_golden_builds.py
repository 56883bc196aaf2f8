"""Each ported tree under golden/builds is built by its own build file. Nothing is run."""

import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.builds.helpers import require, shell, targets_in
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
    "stand-in": ("make HIP_ARCH=gfx90a", "app", "gfx90a"),
    "shell": ("bash build.sh", "libkernels.so", "gfx942"),
}
CMAKE = "cmake -S {} -B build $SWITCH && cmake --build build"
MESON = "meson setup build $SWITCH && ninja -C build"
AUTOTOOLS = "autoreconf -i && ./configure $SWITCH && make"
# These go through porter_support/. For each: the case, the command, the switch and the program.
WRAPPED = {
    "make": ("switch", "make $SWITCH", "USE_HIP=1 HIP_ARCH=gfx90a", "app"),
    "shell": ("switch", "sh tools/build.sh $SWITCH", "USE_HIP=1", "app"),
    "cmake": (
        "switch",
        CMAKE.format("."),
        "-DUSE_HIP=ON -DCMAKE_HIP_ARCHITECTURES=gfx90a",
        "build/app",
    ),
    "findcuda": ("switch", CMAKE.format("old"), "-DUSE_HIP=ON", "build/app"),
    "meson": ("switch", MESON, "-Duse_hip=true", "build/app"),
    "autotools": (
        "switch",
        f"cd autotools && {AUTOTOOLS}",
        "USE_HIP=1 HIP_ARCH=gfx90a",
        "autotools/app",
    ),
    "plain-meson": ("meson-autotools", MESON, "", "build/app"),
    "plain-autotools": ("meson-autotools", AUTOTOOLS, "", "app"),
}
NOT_TRANSLATED = {"other-system"}
# These units gain a call into another. The cases cannot hold it, as their units must compile alone.
SEPARATELY_COMPILED = {"cmake-language": "solver/kernel.cu", "make-plain": "main.cu"}
# The cases still call these, and findings say so.
LEFT_FOR_A_PERSON = ("module", "nvidia-smi", "nvprof")


def test_no_case_is_left_out():
    wrapped = (case for case, *_ in WRAPPED.values())
    assert {case.name for case in CASES.iterdir()} == {*BUILDS, *wrapped, *NOT_TRANSLATED}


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
    assert targets_in(work / product) == [target]


@pytest.mark.parametrize("name", WRAPPED)
def test_the_switch_builds_for_amd(name, tmp_path, hip_sdk):
    case, command, switch, product = WRAPPED[name]
    require(*re.findall("meson|ninja|autoreconf|cmake", command))
    # Autotools refuses a path with a space. The programs have lost their modes, as in an archive.
    work = tmp_path / ("work" if "autoreconf" in command else "my work")
    write_tree(work, read_tree(CASES / case / "input") | read_tree(CASES / case / "expected"))

    shell(command, work, SWITCH=switch)

    assert targets_in(work / product) == ["gfx90a" if "gfx90a" in switch else "gfx942"]
    assert b"libcudart" not in (work / product).read_bytes()
    if "cmake" in command:  # a toolkit that this machine has must play no part
        cache = (work / "build/CMakeCache.txt").read_text()
        places = re.findall(r"(?m)^CUDA\w*(?:INCLUDE|ROOT|DIR|EXECUTABLE)\w*:\w+=(/.*)", cache)
        assert places
        assert [place for place in places if "/porter_toolkit" not in place] == []


@pytest.mark.parametrize(
    "command",
    [
        "make -n app kernel.ptx",
        "make -n USE_HIP=0",
        "USE_HIP= make -n",
        "sh -x tools/build.sh --dryrun 2>&1 | grep '^+ nvcc'",
        "cmake -S old -B b >log && cat b/*/app.dir/{link.txt,__/*.o.cmake}",
        "cd autotools && autoreconf -i 2>log && ./configure >log && make -n",
    ],
)
def test_the_nvidia_build_runs_the_same_commands(command, tmp_path, nvcc):
    require(*re.findall("autoreconf|cmake", command))
    # A toolkit in the usual layout, wherever this nvcc keeps its own.
    found = re.search(r'INCLUDES="-I(.*?)"', shell("nvcc -v none.txt", tmp_path, fails=True))
    headers, toolkit = Path(found[1]).resolve(), tmp_path / "cuda"
    (toolkit / "bin").mkdir(parents=True)
    for name, place in {"bin/nvcc": nvcc, "include": headers, "lib64": headers / "../lib"}.items():
        (toolkit / name).symlink_to(place)
    given = read_tree(CASES / "switch/input")
    said = []
    for files in (given, given | read_tree(CASES / "switch/expected")):
        moved = {p: data.replace(b"/usr/local/cuda", bytes(toolkit)) for p, data in files.items()}
        shutil.rmtree(tmp_path / "work", ignore_errors=True)
        said.append(shell(command, write_tree(tmp_path / "work", moved)))
    assert "nvcc" in said[0]
    assert said[1] == said[0]
