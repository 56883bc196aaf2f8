"""Imported by the fork server alone. Each worker inherits what is loaded here."""

import gc
from importlib import import_module

from porter.engine.file import port_embedded
from porter.settings import Settings

for _module in ("porter.cli", "porter.lsp.answers", "porter.lsp.fixes", "porter.lsp.worker"):
    import_module(_module)
# A port loads the rules and the tables.
port_embedded("__global__ void k() {}\nvoid f() { k<<<1, 1>>>(); cudaFree(0); }\n", Settings())
# The collector would copy the pages that it looks through.
gc.freeze()
