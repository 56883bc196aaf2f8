"""The files that a port writes into `porter_support/`."""

import os
from collections.abc import Iterator, Set
from itertools import chain
from typing import NamedTuple

from porter import support
from porter.encoding import NOT_TEXT, decode, text_of
from porter.errors import PorterError
from porter.languages import C_FAMILY, SUPPORT_FOLDER, is_support_header, language_of_path
from porter.project.discover import Tree
from porter.settings import Settings
from porter.support import builds, readme, shadow, unported
from porter.support.stamp import is_in_step


class SupportFile(NamedTuple):
    """`old` is `None` for a file that the tree does not have yet."""

    path: str
    old: bytes | None
    new: bytes


def support_files(tree: Tree, needs: Set[str], settings: Settings) -> Iterator[SupportFile]:
    """Those that are missing or out of step."""
    originals: dict[str, bytes | None] = {}

    def existing(path: str) -> str | None:
        old = originals[path] = tree.read(path)
        if old is None:
            if os.path.isfile(tree.root / path):  # noqa: PTH113 (Path's may raise)
                raise PorterError(f"cannot add to {tree.root / path}: unreadable, or too large")
            return None
        if not (decoded := decode(old)):
            raise PorterError(f"cannot add to {tree.root / path}: {NOT_TEXT}")
        return decoded[0]

    if needs and settings.keep_cuda:  # by this header the tree remembers its mode
        needs = {*needs, shadow.FORCED}
    if needs and (tree.root / SUPPORT_FOLDER).is_symlink():
        raise PorterError(f"{tree.root / SUPPORT_FOLDER} is a link; porter keeps its headers there")
    for_builds, entries, mentions = (
        {need for need in needs if need.startswith(kind.PREFIX)}
        for kind in (builds, shadow, unported)
    )
    pieces = needs - for_builds - entries - mentions
    texts = support.render_headers(pieces, existing, settings.keep_cuda)
    if any(unported.HEADER in entry for entry in entries) or (mentions and existing(unported.PATH)):
        texts |= unported.render_unported(needs, chain(texts.values(), _left_out(tree)), existing)
    texts |= shadow.render_shadows(entries, existing)
    texts |= builds.render_build_files(for_builds, settings, existing)
    texts |= readme.render_notes(needs, settings, existing)
    for path, text in texts.items():
        before = existing(path)
        if before is None or not is_in_step(before, text):
            old = originals[path]
            decoded = decode(old or b"")
            yield SupportFile(path, old, decoded[1].encode(text) if decoded else text.encode())


def _left_out(tree: Tree) -> Iterator[str]:
    """The code that was not ported, and may yet be compiled with the port."""
    paths = (path for path in tree.others if language_of_path(path) in C_FAMILY)
    for path in (path for path in paths if not is_support_header(path)):
        yield text_of(tree.read(path) or b"")
