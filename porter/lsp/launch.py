"""Where worker processes come from: a fork server that has porter loaded, so they start at once."""

import multiprocessing
import os
import sys
from contextlib import suppress
from pathlib import Path


def start_fork_server() -> None:
    """Does not wait for it to be ready. Without one, each worker loads porter for itself."""
    # They must load this very porter, and no module of the project that the editor has open.
    os.environ.update(PYTHONPATH=os.pathsep.join(sys.path), PYTHONSAFEPATH="1")
    # No worker could start once the working folder was deleted.
    os.chdir(Path(sys.executable).anchor)
    method = "spawn"
    if "forkserver" in multiprocessing.get_all_start_methods():
        from multiprocessing.forkserver import ensure_running

        multiprocessing.set_forkserver_preload(["porter.lsp.preload"])
        with suppress(OSError):  # such as a temporary folder whose path is too long for a socket
            ensure_running()
            method = "forkserver"
    multiprocessing.set_start_method(method, force=True)
