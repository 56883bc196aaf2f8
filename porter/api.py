"""The Python API: see `porter.__all__`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from porter.engine.file import port_embedded
from porter.engine.tree import Wanted, port_tree
from porter.model import Finding
from porter.project.config import choice
from porter.project.discover import discover
from porter.settings import Settings
from porter.tables.targets import parse_targets
from porter.targets import DEFAULT_ARCH

_PathLike = str | os.PathLike[str]


class PortedText(NamedTuple):
    text: str
    findings: list[Finding]


class PortedTree(NamedTuple):
    """`files` holds the new bytes of each changed or added file, by its path under `root`."""

    root: Path
    files: dict[str, bytes]
    patch: bytes
    findings: list[Finding]


def port_text(
    text: str,
    *,
    arch: str = DEFAULT_ARCH,
    warp: str = "keep",
    launch: str = "chevron",
    maps: Iterable[_PathLike] = (),
) -> PortedText:
    """Ports one CUDA source. Support code is pasted in, so the result stands alone."""
    result = port_embedded(text, _settings(arch, warp, launch, maps))
    return PortedText(result.text, result.findings)


def port_paths(
    *paths: _PathLike,
    arch: str = DEFAULT_ARCH,
    warp: str = "keep",
    launch: str = "chevron",
    maps: Iterable[_PathLike] = (),
    exclude: Iterable[str] = (),
    jobs: int = 1,
) -> PortedTree:
    """Ports files or folders (by default the current one). Writes nothing, reads no porter.toml."""
    settings = _settings(arch, warp, launch, maps)._replace(exclude=tuple(exclude), jobs=jobs)
    tree = discover([Path(path) for path in paths or ["."]], settings.exclude)
    port = port_tree(tree, settings, Wanted(patch=True))
    files = {file.path: file.content or b"" for file in port.changed}
    return PortedTree(tree.root, files, port.patch, port.findings)


def _settings(arch: str, warp: str, launch: str, maps: Iterable[_PathLike]) -> Settings:
    parse_targets(arch)
    tables = tuple(Path(path) for path in maps)
    return Settings(arch, choice("warp", warp), choice("launch", launch), maps=tables)
