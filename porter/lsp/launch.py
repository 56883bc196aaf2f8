"""Where worker processes come from: a fork server that has porter loaded, so they start at once."""

import multiprocessing
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path

if sys.platform == "win32":
    _CONTEXT = multiprocessing.get_context("spawn")
else:
    _CONTEXT = multiprocessing.get_context("forkserver")


def start_fork_server() -> None:
    """Does not wait for it to be ready."""
    # It must load this very porter, and no module of the project that the editor has open.
    os.environ.update(PYTHONPATH=os.pathsep.join(sys.path), PYTHONSAFEPATH="1")
    # No worker could start once the working folder was deleted.
    os.chdir(Path(sys.executable).anchor)
    if sys.platform != "win32":
        from multiprocessing.forkserver import ensure_running

        _CONTEXT.set_forkserver_preload(["porter.lsp.preload"])
        with suppress(OSError):  # the first worker meets the same error, and tells the editor
            ensure_running()


def new_process(target: Callable[..., None], *arguments: object) -> BaseProcess:
    return _CONTEXT.Process(target=target, args=arguments, daemon=True)
