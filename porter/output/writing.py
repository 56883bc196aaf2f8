"""Writing one file. It appears in one step, so it is never half-written."""

import contextlib
import os
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path

from porter.project.discover import SCRATCH_SUFFIX


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, it leaves a loop of links for the first use to report."""
    return Path(os.path.realpath(path))


def scratch_path(path: Path) -> Path:
    """Always the same for one file, so that a rerun replaces what a killed run left."""
    checksum = zlib.crc32(os.fsencode(path.name))
    return path.with_name(f".{path.name[:50]}.{checksum:x}{SCRATCH_SUFFIX}")


@contextlib.contextmanager
def fresh_scratch(path: Path) -> Iterator[Path]:
    scratch = scratch_path(path)
    try:
        scratch.unlink(missing_ok=True)
        yield scratch
    except BaseException:
        remove(scratch)
        raise


def write_scratch(
    path: Path, content: bytes, like: Path | None = None, executable: bool = False
) -> Path:
    """Writes beside `path`, with the mode of `like`, or else the mode and owner of `path`."""
    with fresh_scratch(path) as scratch:
        with scratch.open("xb") as file:
            file.write(content)
        with contextlib.suppress(FileNotFoundError):
            copy_permissions(like or path, scratch, owner_too=not like)
        if executable:
            mode = stat.S_IMODE(scratch.stat().st_mode)
            scratch.chmod(mode | (mode & 0o444) >> 2)  # for whoever may read it
    return scratch


def copy_permissions(original: Path, copy: Path, owner_too: bool = True) -> None:
    status = original.stat()
    if owner_too and hasattr(os, "chown"):
        with contextlib.suppress(OSError):
            os.chown(copy, status.st_uid, status.st_gid)
    copy.chmod(stat.S_IMODE(status.st_mode))


def write_atomically(
    path: Path, content: bytes, like: Path | None = None, executable: bool = False
) -> None:
    """A link at `path` is replaced, and what it led to stays as it is."""
    with fresh_scratch(path):
        write_scratch(path, content, like, executable).replace(path)


def make_real_folders(top: Path, below: Path) -> None:
    """Makes `top / below`. A link on the way gives way to a folder, so no write leaves `top`."""
    folder = top
    for name in below.parts:
        folder /= name
        if folder.is_symlink():
            folder.unlink()
        folder.mkdir(exist_ok=True)


def remove(path: Path) -> None:
    """For porter's own leftovers, which do no harm if they stay."""
    with contextlib.suppress(OSError):
        path.unlink()
