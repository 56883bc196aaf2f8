"""`porter lsp`, in which a port, a search or a colouring of a file that says HOLD waits at a gate.

Workers import the server's main module too, so the work is held in whichever process it runs.
"""

import os
import socket

from porter.cli import main
from porter.lsp import answers, document, navigation


def _hold(module, name):
    work = getattr(module, name)

    def held(subject, *rest):
        if "HOLD" in subject.source.text:
            with socket.socket(socket.AF_UNIX) as gate:
                gate.connect(os.environ["GATE"])
                gate.sendall(f"{name} {subject.path} {os.getpid()}\n".encode())
                gate.recv(1)
        return work(subject, *rest)

    setattr(module, name, held)


_hold(document, "port_unit")
_hold(navigation, "references")
_hold(navigation, "workspace_symbols")
_hold(answers, "semantic_tokens")

if __name__ == "__main__":
    main()
