"""Writing a port to disk. Each file is replaced in one step, so it is wholly old or wholly new."""

import contextlib
import errno
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from porter.discover import SCRATCH_SUFFIX, Tree
from porter.engine.tree import FilePort, Port
from porter.errors import PorterError
from porter.languages import C_FAMILY
from porter.support import is_support_header


def write_atomically(path: Path, content: bytes, like: Path | None = None) -> None:
    """The new file takes the mode and owner of `like`, or else of the file that it replaces."""
    # One scratch name a folder and file: a rerun overwrites what a killed run left.
    scratch = path.with_name(f".{path.name[:80]}{SCRATCH_SUFFIX}")
    model = like or path
    try:
        scratch.unlink(missing_ok=True)
        with scratch.open("xb") as file:
            file.write(content)
        with contextlib.suppress(FileNotFoundError):
            status = model.stat()
            if not like and hasattr(os, "chown"):
                with contextlib.suppress(OSError):
                    os.chown(scratch, status.st_uid, status.st_gid)
            scratch.chmod(stat.S_IMODE(status.st_mode))
        scratch.replace(path)
    except BaseException:
        with contextlib.suppress(OSError):
            scratch.unlink()
        raise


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


def write_in_place(port: Port) -> list[str]:
    """Returns a message for each file that could not be written; the others still are."""
    failures = []
    has_headers = True
    for file in sorted(port.changed, key=_writing_order):
        path = port.tree.root / file.path
        if file.pieces and not has_headers:
            failures.append(f"{path} was left as it is: it needs the support headers")
        elif failure := _attempt(path, partial(replace_file, path, file.content or b"")):
            failures.append(failure)
            has_headers = has_headers and not is_support_header(file.path)
    return failures


def _writing_order(file: FilePort) -> tuple[bool, bool]:
    """Support headers first, since a rerun does not learn from ported files what they need.

    Build files come next, while the sources that they were judged by are as they were.
    """
    return not is_support_header(file.path), file.language in C_FAMILY


def replace_file(path: Path, content: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, content)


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
    return [path for path in tree.neighbours if is_support_header(path)]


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
    scratch = copy.with_name(f".{copy.name[:80]}{SCRATCH_SUFFIX}")
    try:
        shutil.copy2(original, scratch)
        scratch.replace(copy)
    except BaseException:
        with contextlib.suppress(OSError):
            scratch.unlink()
        raise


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
