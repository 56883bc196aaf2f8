"""Every finding code, gathered from the modules that declare them."""

from functools import cache

from porter.model import Code
from porter.resources import PACKAGE
from porter.rules import modules_under


@cache
def all_codes() -> dict[str, Code]:
    """Codes are declared in rule modules, or in a package's `codes.py`."""
    from importlib import import_module

    modules = list(modules_under("porter.rules", PACKAGE / "rules"))
    modules += [import_module(f"porter.{p.parent.name}.codes") for p in PACKAGE.glob("*/codes.py")]
    found = (value for module in modules for value in vars(module).values())
    return {code.name: code for code in sorted({v for v in found if isinstance(v, Code)})}
