from pathlib import Path

import pytest

from porter.emulate.amd.build import build
from porter.emulate.amd.compiler import inspect_hipcc
from porter.emulate.sources import Source
from porter.tables.targets import parse_targets


@pytest.fixture(scope="session")
def programs():
    return Path(__file__).parent / "programs"


@pytest.fixture(scope="session")
def compiler(hip_sdk):
    return inspect_hipcc(hip_sdk / "bin/hipcc", "gfx942")


@pytest.fixture(scope="session")
def built(compiler, programs, tmp_path_factory):
    """Builds one of the programs, and gives its executable for each target."""

    def build_program(name, arch, *flags):
        folder = tmp_path_factory.mktemp("built")
        executables = build(compiler, [Source(programs / name)], flags, parse_targets(arch), folder)
        return {target.name: path for target, path in executables.items()}

    return build_program
