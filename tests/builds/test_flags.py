"""The option and library tables, against the compiler."""

import subprocess

from porter.resources import table_rows


def test_hipcc_takes_every_option_that_the_table_writes(tmp_path, hip_sdk):
    written = (row["hip"] for row in table_rows("builds/flags"))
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
    libraries = {row["library"] for row in table_rows("libraries")}
    for row in table_rows("builds/libraries"):
        assert row["library"] in libraries
        if row["link"]:
            assert (hip_sdk / f"lib/lib{row['link']}.so").exists()
        if row["package"]:
            texts = "".join(
                file.read_text() for file in (packages / row["package"]).glob("*.cmake")
            )
            assert f"add_library({row['target']} " in texts
