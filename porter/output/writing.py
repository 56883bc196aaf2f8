"""Writing files and ported copies. Each file appears in one step, so it is never half-written."""

import contextlib
import os
import shutil
import stat
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from porter.engine.tree import Port
from porter.errors import PorterError
from porter.languages import SUPPORT_FOLDER, is_support_header
from porter.project.discover import SCRATCH_SUFFIX, Tree


def scratch_path(path: Path) -> Path:
    """Always the same for one file, so that a rerun replaces what a killed run left."""
    checksum = zlib.crc32(os.fsencode(path.name))
    return path.with_name(f".{path.name[:50]}.{checksum:x}{SCRATCH_SUFFIX}")


@contextlib.contextmanager
def _fresh_scratch(path: Path) -> Iterator[Path]:
    scratch = scratch_path(path)
    try:
        scratch.unlink(missing_ok=True)
        yield scratch
    except BaseException:
        with contextlib.suppress(OSError):
            scratch.unlink()
        raise


def write_scratch(path: Path, content: bytes, like: Path | None = None) -> Path:
    """Writes beside `path`, with the mode of `like`, or else the mode and owner of `path`."""
    with _fresh_scratch(path) as scratch:
        with scratch.open("xb") as file:
            file.write(content)
        with contextlib.suppress(FileNotFoundError):
            status = (like or path).stat()
            if not like and hasattr(os, "chown"):
                with contextlib.suppress(OSError):
                    os.chown(scratch, status.st_uid, status.st_gid)
            scratch.chmod(stat.S_IMODE(status.st_mode))
    return scratch


def write_atomically(path: Path, content: bytes, like: Path | None = None) -> None:
    with _fresh_scratch(path):
        write_scratch(path, content, like).replace(path)


def write_product(path: Path, content: bytes) -> None:
    """Writes a patch or a report, which may also go to a device or a pipe."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path.resolve(), content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PorterError(f"cannot write {path}: {error.strerror}") from error


def check_destination(tree: Tree, paths: list[Path], folder: Path) -> None:
    """Refuses, before any work, a destination that is or holds the input."""
    destination = folder.resolve()
    if destination.exists() and not destination.is_dir():
        raise PorterError(f"-o {folder} is a file; name a folder, or use -o - to print the text")
    if destination == tree.root or any(p.resolve().is_relative_to(destination) for p in paths):
        raise PorterError(f"-o {folder} would overwrite the input; for that, use --in-place")


def write_copy(port: Port, folder: Path, overwrite: bool, products: list[Path]) -> list[str]:
    """`products` are this run's patch and reports, which may lie in the folder too."""
    tree = port.tree
    contents = {file.path: file.content or b"" for file in port.changed}
    if not overwrite and (other := next(_other_files(tree, contents, folder, products), None)):
        raise PorterError(
            f"-o {folder} already holds other files, such as {other}; name an empty folder,"
            " or pass --overwrite to replace files of the same name"
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PorterError(f"cannot create {folder}: {error.strerror}") from error
    steps: dict[str, Callable[[], object]] = {
        path: partial(_make_folder, folder / path) for path in tree.folders
    }
    for path in (*tree.selected, *tree.others, *_kept_support(tree), *contents):
        steps[path] = partial(_copy_file, tree.root / path, folder / path, contents.get(path))
    for path in tree.links:
        steps[path] = partial(_copy_link, tree, path, folder)
    return [failure for path, step in steps.items() if (failure := _attempt(folder / path, step))]


def _kept_support(tree: Tree) -> list[str]:
    """The support headers of files that were named alone, not those of other ports below them."""
    folders = {""} | {path[: path.rfind("/") + 1] for path in tree.selected}
    return [
        path
        for path in tree.neighbours
        if is_support_header(path) and path.rpartition(f"{SUPPORT_FOLDER}/")[0] in folders
    ]


def _other_files(
    tree: Tree, contents: dict[str, bytes], folder: Path, products: list[Path]
) -> Iterator[str]:
    """What the folder holds that this run would not leave there just as it is."""
    from filecmp import cmp

    copied, links = {*tree.selected, *tree.others, *_kept_support(tree)}, set(tree.links)
    own = {product.resolve() for product in products}
    for place in folder.rglob("*") if folder.is_dir() else ():
        path = place.relative_to(folder).as_posix()
        try:
            if place.is_symlink():
                same = path in links
            elif path in contents:
                same = place.read_bytes() == contents[path]
            elif place.is_dir() or path.endswith(SCRATCH_SUFFIX) or place.resolve() in own:
                same = True
            else:
                same = path in copied and cmp(tree.root / path, place)
        except OSError:
            same = False
        if not same:
            yield path


def _make_folder(path: Path) -> None:
    if path.is_symlink():
        path.unlink()
    path.mkdir(parents=True, exist_ok=True)


def _copy_file(original: Path, copy: Path, content: bytes | None) -> None:
    if not copy.parent.is_dir():
        copy.parent.mkdir(parents=True)
    if content is not None:
        write_atomically(copy, content, like=original)
        return
    with _fresh_scratch(copy) as scratch:
        shutil.copy2(original, scratch)
        scratch.replace(copy)


def _copy_link(tree: Tree, path: str, folder: Path) -> None:
    target = (tree.root / path).readlink()
    if target.is_absolute() and target.is_relative_to(tree.root):
        # It must lead to the ported file, not back to the original.
        target = Path(os.path.relpath(target, (tree.root / path).parent))
    (folder / path).unlink(missing_ok=True)
    (folder / path).symlink_to(target)


def _attempt(path: Path, step: Callable[[], object]) -> str | None:
    try:
        step()
    except OSError as error:
        return f"cannot write {path}: {error.strerror or error}"
    return None
