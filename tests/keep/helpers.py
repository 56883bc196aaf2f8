"""Compiling a tree that keeps CUDA, for each vendor."""

import subprocess

from porter.toolchain import find_nvcc
from porter.verify.flags import Option
from porter.verify.nvidia import Versions, compare_ptx
from porter.verify.units import CompileUnit
from tests.helpers import port

FOR_AMD = ("-I", "porter_support/include", "-include", "cuda_runtime.h")


def keep(files):
    return port(files, keep_cuda=True)


def sources(ported):
    return {name: text for name, text in ported.files.items() if "porter_support/" not in name}


def hipcc_errors(folder, unit, *options, compiler="hipcc"):
    command = [
        compiler,
        "-std=c++17",
        "-w",
        *FOR_AMD,
        "-I.",
        *options,
        "-c",
        unit,
        "-o",
        "/dev/null",
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return done.stderr.decode("latin-1") if done.returncode else ""


def ptx_comparison(original, changed, units, scratch, hip_sdk):
    """`changed` holds the new bytes of files under the folder `original`."""
    options = [Option("-I", str(original)), Option("-isystem", str(hip_sdk / "cuda/include"))]
    jobs = [CompileUnit(unit, "hip", options) for unit in units]
    scratch.mkdir()
    return compare_ptx(find_nvcc(), jobs, Versions(original, {}, changed), scratch, 1, None)
