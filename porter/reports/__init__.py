"""Reports of a port, chosen by the file's suffix."""

import json
from collections.abc import Sequence
from pathlib import Path

from porter.engine.tree import Port, Wanted
from porter.errors import PorterError
from porter.model import Finding
from porter.output.writing import write_product


def wanted_for(reports: Sequence[Path], wanted: Wanted) -> Wanted:
    """Adds what the reports need to `wanted`. Refuses an unknown suffix before any work."""
    for path in reports:
        if path.suffix.lower() != ".json":
            raise PorterError(f"--report {path}: the name must end in .json")
    return wanted


def write_reports(reports: Sequence[Path], port: Port, findings: Sequence[Finding]) -> None:
    """Call this before files are rewritten in place: a report may read the originals."""
    for path in reports:
        report = {
            "version": 1,
            "files": [
                {"path": file.path, "language": file.language, "changed": file.changed}
                for file in port.files
            ],
            "findings": [finding._asdict() for finding in findings],
        }
        write_product(path, json.dumps(report, indent=1).encode() + b"\n")
