"""Find the HIP compiler."""

import os
import shutil
from pathlib import Path

from porter.errors import PorterError
from porter.targets import OLDEST_ROCM

_HOW_TO_GET_ONE = (
    f"Install ROCm {OLDEST_ROCM} or later (its compiler needs no GPU), or run tools/install-hip-sdk"
    " from porter's source tree; then pass --hipcc, set ROCM_PATH, or put hipcc on PATH."
)


def find_hipcc(explicit: Path | None = None) -> Path:
    """The compiler that `--hipcc` names, or the first in ROCM_PATH, HIP_PATH and PATH."""
    if explicit is not None:
        if found := shutil.which(explicit) or shutil.which(explicit.absolute()):
            return Path(found).absolute()
        raise PorterError(f"--hipcc {explicit}: not an executable file. {_HOW_TO_GET_ONE}")
    roots = [os.environ.get(variable) for variable in ("ROCM_PATH", "HIP_PATH")]
    candidates = [str(Path(root, "bin", "hipcc")) for root in roots if root]
    for candidate in [*candidates, "hipcc"]:
        if found := shutil.which(candidate):
            return Path(found).absolute()
    raise PorterError(f"no hipcc in ROCM_PATH, HIP_PATH or PATH. {_HOW_TO_GET_ONE}")
