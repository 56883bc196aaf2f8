"""Patches and reports: where they may go, and writing them."""

import stat
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from porter.errors import PorterError
from porter.languages import is_support_header
from porter.output.copies import copied_files
from porter.output.protected import is_named_like_source, loss_at
from porter.output.writing import real_path, write_atomically
from porter.project.discover import Tree


class Product(NamedTuple):
    option: str
    path: Path

    def __str__(self) -> str:
        return f"{self.option} {self.path}"


class Outputs(NamedTuple):
    """All that one command writes. `copy` is the folder of `-o`."""

    reports: Sequence[Path] = ()
    patch: Path | None = None
    copy: Path | None = None
    in_place: bool = False
    overwrite: bool = False

    @property
    def products(self) -> list[Product]:
        patch = [Product("--patch", self.patch)] if self.patch else []
        return [*patch, *(Product("--report", path) for path in self.reports)]


def write_product(path: Path, content: bytes) -> None:
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
        else:
            target = real_path(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PorterError(f"cannot write {path}: {error.strerror}") from error


def check_products(outputs: Outputs, tree: Tree | None, inputs: Sequence[Path | None]) -> None:
    """Refuses a patch or a report that would destroy something.

    `tree` is `None` for standard input. `inputs` are the files that options name for reading.
    """
    files = [product for product in outputs.products if not _is_stream(product.path)]
    for one, other in permutations(files, 2):
        _check_apart(one, other)
    own = [tree.root] if tree else []
    if outputs.copy:
        own.append(real_path(outputs.copy))
    read = {real_path(path) for path in inputs if path}
    for product in files:
        if tree and outputs.in_place:
            _check_not_ported(product, tree, tree.root)
        if tree and outputs.copy:
            _check_beside_copy(product, tree, outputs.copy, outputs.overwrite)
        if outputs.overwrite:
            continue
        if product.option == "--patch" and is_named_like_source(product.path, own):
            raise PorterError(
                f"{product} is named like a source file, a build file or porter's settings;"
                " give the patch another name, or pass --overwrite"
            )
        if loss := loss_at(product.path, own, read):
            raise _would_replace(product, loss)


def _would_replace(product: Product, loss: str) -> PorterError:
    return PorterError(f"{product} would replace {loss}; name another file, or pass --overwrite")


def _is_stream(path: Path) -> bool:
    """Whether `path` is a device, a pipe or an open descriptor. Refuses what cannot be written."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    except OSError as error:
        raise PorterError(f"cannot write {path}: {error.strerror}") from error
    if stat.S_ISDIR(mode):
        raise PorterError(f"cannot write {path}: it is a folder; name a file")
    return not stat.S_ISREG(mode) or _is_descriptor(path)


def _is_descriptor(path: Path) -> bool:
    """`/dev/stdout` may lead to a log that the shell opened with `>>`."""
    while real_path(path.parent) != real_path(Path("/dev/fd")):
        if not path.is_symlink():
            return False
        path = path.parent / path.readlink()
    return True


def _check_apart(one: Product, other: Product) -> None:
    first, second = real_path(one.path), real_path(other.path)
    is_same_kind = one.option == other.option and one.path.suffix == other.path.suffix
    if first in second.parents or (first == second and not is_same_kind):
        raise PorterError(f"{one} and {other} collide; give each a file of its own")


def _check_not_ported(product: Product, tree: Tree, folder: Path) -> None:
    """The product must not take the place of a file that the port may write under `folder`."""
    target = real_path(product.path)
    if not target.is_relative_to(folder):
        return
    path = target.relative_to(folder).as_posix()
    if (path in tree.selected and tree.is_portable(path)) or is_support_header(f"{path}/"):
        raise PorterError(f"{product} collides with the ported {path}; name another file")


def _check_beside_copy(product: Product, tree: Tree, copy: Path, overwrite: bool) -> None:
    folder, target = real_path(copy), real_path(product.path)
    if folder.is_relative_to(target):
        raise PorterError(f"{product} and -o {copy} collide; name another file")
    _check_not_ported(product, tree, folder)
    # --overwrite is meant for the folder, and not for where its links lead.
    given = product.path.absolute()
    for step in (given, *given.parents):
        place = real_path(step.parent) / step.name
        if step.name == ".." or not place.parent.is_relative_to(folder):
            continue
        if place.is_symlink() or place.relative_to(folder).as_posix() in tree.links:
            raise PorterError(f"{product} leads through {step}, a link in the copy")
    if target.is_relative_to(folder):
        path = target.relative_to(folder).as_posix()
        if path in tree.folders:
            raise PorterError(f"{product} collides with the copy of the folder {path}")
        if not overwrite and path in copied_files(tree) and loss_at(tree.root / path, [tree.root]):
            raise _would_replace(product, f"the copy of {path}")
