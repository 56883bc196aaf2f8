"""Every finding code, gathered from the modules that declare them."""

from functools import cache
from importlib import import_module

from porter import rules
from porter.model import FindingKind
from porter.resources import PACKAGE
from porter.rules import modules_under


@cache
def all_codes() -> dict[str, FindingKind]:
    """Codes are declared in rule modules, or in a package's `codes.py`."""
    files = (file.relative_to(PACKAGE.parent) for file in PACKAGE.glob("*/**/codes.py"))
    modules = [import_module(".".join(file.with_suffix("").parts)) for file in files]
    modules += modules_under(rules)
    found = (value for module in modules for value in vars(module).values())
    return {code.name: code for code in sorted({v for v in found if isinstance(v, FindingKind)})}
