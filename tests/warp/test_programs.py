"""Self-checking CUDA programs, ported in both modes and run at 64 and at 32 lanes."""

import re
from pathlib import Path

import pytest

from tests.helpers import port, porter

HERE = Path(__file__).parent
CASES = {path.name: path.read_text() for path in sorted((HERE / "cases").glob("*.cu"))}
PROGRAMS = {path.name: path.read_text() for path in sorted((HERE / "programs").glob("*.cu"))}
each_target = pytest.mark.parametrize("arch", ["gfx942", "gfx1100"])


def as_one_program(files, names):
    """Each program in a namespace of its own, because a build costs far more than a run."""
    includes = (line for name in names for line in re.findall(r"(?m)^#include .*", files[name]))
    lines = list(dict.fromkeys(includes))
    for name in names:
        lines += [f"namespace {Path(name).stem} {{", f'#include "{name}"', "}"]
        lines += [f"#undef {macro}" for macro in re.findall(r"(?m)^#define (\w+)", files[name])]
    calls = "".join(f'printf("{name} "); {Path(name).stem}::main();' for name in names)
    return "\n".join([*lines, f"int main() {{ {calls} }}\n"])


def verdicts(ported, names, arch, folder):
    ported.write(folder)
    (folder / "all.hip").write_text(as_one_program(ported.files, names))
    run = porter("run", "all.hip", "--arch", arch, cwd=folder)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout.splitlines()


@each_target
def test_every_case_passes_with_warps_kept(arch, tmp_path, hip_sdk):
    files = CASES | {"reductions.cu": PROGRAMS["reductions.cu"]}
    ported = port(files)
    assert len(CASES) == 20
    assert ported.codes("error") == []
    assert verdicts(ported, files, arch, tmp_path) == [f"{name} PASS" for name in files]


@each_target
def test_every_case_that_native_changes_passes(arch, tmp_path, hip_sdk):
    files = CASES | {"reductions.cu": PROGRAMS["reductions.cu"]}
    kept, native = port(files), port(files, warp="native")
    names = [name for name in files if native.files[name] != kept.files[name]]
    assert names == ["host_geometry.cu", "reduce_rows.cu", "warpsize_mixed_96.cu", "reductions.cu"]
    code = [re.sub(r"#define .*", "", native.files[name]) for name in names[1:]]
    assert not any(re.search(r"porter::shfl|warp_size\b", text) for text in code)
    assert verdicts(native, names, arch, tmp_path) == [f"{name} PASS" for name in names]


@each_target
def test_intrinsics_match_a_scalar_model(arch, tmp_path, hip_sdk):
    port(PROGRAMS["semantics.cu"]).write(tmp_path)
    run = porter("run", "main.cu", "--arch", arch, cwd=tmp_path)
    assert (run.returncode, run.stdout) == (0, "PASS\n"), run.stderr
