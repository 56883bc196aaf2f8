"""Reports of a port, chosen by the file's suffix. Nothing is imported for a run without one."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from porter.engine.tree import Port, Wanted
from porter.errors import PorterError
from porter.model import Finding
from porter.output.products import write_product

if TYPE_CHECKING:
    from porter.verify.tree import Verdict

# Each is a module of this package with a function `render(summary) -> str`.
_FORMATS = {".json": "json_report", ".sarif": "sarif", ".html": "html", ".md": "markdown"}


def wanted_for(reports: Sequence[Path], wanted: Wanted) -> Wanted:
    """Adds what the reports need to `wanted`. Refuses an unknown suffix before any work."""
    for path in reports:
        if path.suffix.lower() not in _FORMATS:
            raise PorterError(f"--report {path}: the name must end in .json, .sarif, .html or .md")
        if path.is_dir():
            raise PorterError(f"--report {path} is a folder; name a file")
    if not reports:
        return wanted
    from porter.reports import describe

    shows_changes = any(path.suffix.lower() == ".html" for path in reports)
    return wanted._replace(describe=describe.with_diff if shows_changes else describe.plain)


def write_reports(
    reports: Sequence[Path],
    port: Port,
    findings: Sequence[Finding],
    verified: "Verdict | None" = None,
    is_port: bool = True,
) -> None:
    """`port` must have been made with `wanted_for` the same reports. See `Summary`."""
    for path in reports:
        text = render(path, port, findings, verified, is_port)
        write_product(path, text.encode("utf-8", "backslashreplace"))


def render(
    path: Path,
    port: Port,
    findings: Sequence[Finding],
    verified: "Verdict | None" = None,
    is_port: bool = True,
) -> str:
    from porter.reports.summary import Summary

    module = import_module(f"{__name__}.{_FORMATS[path.suffix.lower()]}")
    return str(module.render(Summary(port, findings, verified, is_port)))
