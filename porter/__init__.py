"""Port CUDA projects to HIP. The names in `__all__` are the whole Python API."""

from typing import TYPE_CHECKING

from porter.errors import PorterError
from porter.model import Finding

if TYPE_CHECKING:
    from porter.api import PortedText, PortedTree, port_paths, port_text

__all__ = ["Finding", "PortedText", "PortedTree", "PorterError", "port_paths", "port_text"]


def __getattr__(name: str) -> object:
    """Loads the engine on first use, so that commands which do not need it start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'porter' has no attribute '{name}'")
    from porter import api

    return getattr(api, name)
