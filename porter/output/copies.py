"""Writing a ported copy of a tree, for `-o DIR`. No write follows a link in that folder."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from porter.engine.tree import Port
from porter.errors import PorterError
from porter.languages import SUPPORT_FOLDER, is_support_header
from porter.output.locking import sole_writer
from porter.output.writing import fresh_scratch, make_real_folders, real_path, write_atomically
from porter.project.discover import SCRATCH_SUFFIX, Tree


def check_destination(tree: Tree, paths: list[Path], folder: Path) -> None:
    """Refuses a destination that is or holds the input, whatever `--overwrite` says."""
    destination = real_path(folder)
    nearest = next(filter(os.path.lexists, (destination, *destination.parents)))
    if nearest == destination and nearest.is_file():
        raise PorterError(f"-o {folder} is a file; name a folder, or use -o - to print the text")
    if not nearest.is_dir():
        raise PorterError(f"cannot create {folder}: {nearest} is not a folder")
    if destination == tree.root or any(real_path(p).is_relative_to(destination) for p in paths):
        raise PorterError(f"-o {folder} would overwrite the input; for that, use --in-place")
    for link in tree.links:
        place = destination / link
        if place.exists() and not place.is_symlink() and real_path(tree.root / link) == place:
            raise PorterError(
                f"-o {folder} would overwrite the input: {tree.root / link} is a link to {place}"
            )


def check_holds_no_others(
    tree: Tree, folder: Path, products: list[Path], port: Port | None = None
) -> None:
    """`products` are this run's patch and reports, which may lie in the folder too.

    With no `port` yet, files that it may change are passed over.
    """
    if other := next(_other_files(tree, folder, products, port), None):
        raise PorterError(
            f"-o {folder} already holds other files, such as {other}; name an empty folder,"
            " or pass --overwrite to replace files of the same name"
        )


def write_copy(port: Port, folder: Path, check: Callable[[], None]) -> list[str]:
    """Returns a message for each file that could not be written; the others still are.

    `check` may refuse the folder, once no other run can write to it.
    """
    tree, top = port.tree, real_path(folder)
    contents = _contents(port)
    try:
        top.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PorterError(f"cannot create {folder}: {error.strerror}") from error
    make_folder = cache(partial(make_real_folders, top))
    steps: dict[str, Callable[[], object]] = {
        path: partial(make_folder, Path(path)) for path in tree.folders
    }
    programs = {file.path for file in port.changed if file.executable}
    for path in (*copied_files(tree), *contents):
        content, executable = contents.get(path), path in programs
        steps[path] = partial(_copy_file, tree.root / path, top / path, content, executable)
    for path in tree.links:
        steps[path] = partial(_copy_link, tree, path, top)
    failures = []
    with sole_writer(top):
        check()
        for path, step in steps.items():
            try:
                make_folder(Path(path).parent)
                step()
            except OSError as error:
                failures.append(f"cannot write {folder / path}: {error.strerror or error}")
    return failures


def copied_files(tree: Tree) -> list[str]:
    return [*tree.selected, *tree.others, *_kept_support(tree)]


def _contents(port: Port) -> dict[str, bytes]:
    return {file.path: file.content or b"" for file in port.changed}


def _kept_support(tree: Tree) -> list[str]:
    """The support headers of files that were named alone, not those of other ports below them."""
    folders = {""} | {path[: path.rfind("/") + 1] for path in tree.selected}
    return [
        path
        for path in tree.neighbours
        if is_support_header(path) and path.rpartition(f"{SUPPORT_FOLDER}/")[0] in folders
    ]


def _other_files(
    tree: Tree, folder: Path, products: list[Path], port: Port | None
) -> Iterator[str]:
    """What the folder holds that this run would not leave there just as it is."""
    from filecmp import cmp

    contents = _contents(port) if port else {}
    copied, selected, links = set(copied_files(tree)), set(tree.selected), set(tree.links)
    own = set(map(real_path, products))

    def is_undecided(path: str) -> bool:
        may_change = is_support_header(path) or (path in selected and tree.is_portable(path))
        return may_change and not port

    for place in folder.rglob("*") if folder.is_dir() else ():
        path = place.relative_to(folder).as_posix()
        try:
            if place.is_symlink():
                same = path in links and place.readlink() == _link_target(tree, path)
            elif path in contents:
                same = place.read_bytes() == contents[path]
            elif place.is_dir() or path.endswith(SCRATCH_SUFFIX) or real_path(place) in own:
                same = True
            else:
                same = is_undecided(path) or (path in copied and cmp(tree.root / path, place))
        except OSError:
            same = False
        if not same:
            yield path


def _copy_file(original: Path, copy: Path, content: bytes | None, executable: bool) -> None:
    if content is not None:
        write_atomically(copy, content, like=original, executable=executable)
        return
    with fresh_scratch(copy) as scratch:
        shutil.copy2(original, scratch)
        scratch.replace(copy)


def _copy_link(tree: Tree, path: str, folder: Path) -> None:
    target = _link_target(tree, path)
    (folder / path).unlink(missing_ok=True)
    (folder / path).symlink_to(target)


def _link_target(tree: Tree, path: str) -> Path:
    target = (tree.root / path).readlink()
    if target.is_absolute() and target.is_relative_to(tree.root):
        # It must lead to the ported file, not back to the original.
        return Path(os.path.relpath(target, (tree.root / path).parent))
    return target
