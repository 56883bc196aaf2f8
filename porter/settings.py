"""The choices that decide what a port looks like."""

from pathlib import Path
from typing import Literal, NamedTuple

from porter.tables.targets import parse_targets
from porter.targets import DEFAULT_ARCH, Target

WarpMode = Literal["keep", "native"]
LaunchStyle = Literal["chevron", "ggl"]
Mode = Literal["plain", "keep-cuda"]


class Settings(NamedTuple):
    arch: str = DEFAULT_ARCH
    warp: WarpMode = "keep"
    launch: LaunchStyle = "chevron"
    exclude: tuple[str, ...] = ()
    maps: tuple[Path, ...] = ()
    strict: bool = False
    jobs: int | None = None
    keep_cuda: bool = False

    @property
    def targets(self) -> tuple[Target, ...]:
        return parse_targets(self.arch)

    @property
    def mode(self) -> Mode:
        return "keep-cuda" if self.keep_cuda else "plain"
