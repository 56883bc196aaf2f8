"""Starting the language server."""

import gc

from porter.lsp.launch import start_fork_server


def serve() -> None:
    # First, so that both processes load their modules at the same time.
    start_fork_server()
    from porter.lsp.methods import server

    # The protocol's thousands of classes would otherwise slow each full collection.
    gc.freeze()
    server.start_io()
