import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def hip_sdk():
    """The prefix that `tools/install-hip-sdk` fills, with its compiler put on PATH."""
    prefix = Path(os.environ.get("HIP_SDK", Path.home() / ".cache/hip-sdk"))
    if not (prefix / "bin/hipcc").exists():
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing(f"no HIP compiler in {prefix}: run tools/install-hip-sdk")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(prefix / "bin"), prepend=os.pathsep)
        yield prefix


@pytest.fixture(scope="session")
def nvcc():
    return shutil.which("nvcc") or pytest.skip("nvcc is not on PATH")
