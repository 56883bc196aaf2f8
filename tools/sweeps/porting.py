"""Port one generated file."""

from pathlib import Path
from typing import NamedTuple

from porter.engine.tree import Wanted, port_tree
from porter.model import Finding
from porter.project.discover import Tree
from porter.settings import Settings

FILE = "sweep.cu"


class Port(NamedTuple):
    file: Path
    findings: dict[int, list[Finding]]  # by line, without notes


def port_text(text: str, settings: Settings, folder: Path) -> Port:
    """Writes the original into `folder`, and the port into a folder `port` there."""
    files, findings = {FILE: text.encode()}, dict[int, list[Finding]]()
    port = port_tree(Tree.of_files(folder, files), settings, Wanted())
    (folder / FILE).write_text(text)
    for name, content in (files | {file.path: file.content for file in port.changed}).items():
        path = folder / "port" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content or b"")
    for finding in port.findings:
        if finding.severity != "note":
            findings.setdefault(finding.line, []).append(finding)
    return Port(folder / "port" / FILE, findings)
