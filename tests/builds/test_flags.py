"""The option and library tables, against the compiler."""

import subprocess

from porter.tables import libraries
from porter.tables.builds import FLAGS, LINK_LIBRARIES


def test_hipcc_takes_every_option_that_the_table_writes(tmp_path, hip_sdk):
    written = (row.hip for row in FLAGS)
    options = [hip for hip in written if hip.startswith("-") and "{}" not in hip]
    (tmp_path / "a.cu").touch()
    command = ["hipcc", "-###", *" ".join(options).split(), "a.cu"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert len(options) > 30
    assert "unknown argument" not in run.stderr
    assert "unsupported option" not in run.stderr
    assert "clang version" in run.stderr


def test_every_library_and_cmake_target_exists(hip_sdk):
    packages = hip_sdk / "lib/x86_64-linux-gnu/cmake"
    for row in LINK_LIBRARIES:
        assert row.library in libraries()
        if row.link:
            assert (hip_sdk / f"lib/lib{row.link}.so").exists()
        if row.package:
            texts = "".join(file.read_text() for file in (packages / row.package).glob("*.cmake"))
            assert f"add_library({row.target} " in texts
