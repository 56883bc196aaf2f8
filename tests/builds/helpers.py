"""Running a build."""

import os
import re
import shutil
import subprocess

from tests.conftest import missing

_CHOICES = ("USE_HIP", "HIP_ARCH", "ROCM_PATH", "CC", "CXX", "NVCC", "MAKEFLAGS")


def require(*tools):
    for tool in tools:
        if not shutil.which(tool):
            missing(f"{tool} is not on PATH")


def shell(command, folder, fails=False, **variables):
    """What the command prints; with `fails`, what it prints as it fails."""
    inherited = {name: value for name, value in os.environ.items() if name not in _CHOICES}
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=inherited | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr * fails


def targets_in(program):
    found = re.findall(rb"amdhsa--(gfx[0-9a-f]+)", program.read_bytes())
    return sorted({target.decode() for target in found})
