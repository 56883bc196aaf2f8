"""The open buffers, and the folder and settings that each belongs to."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import to_fs_path

from porter.errors import PorterError
from porter.limits import MAX_FILE_BYTES
from porter.lsp.document import Document
from porter.lsp.folder import Folder
from porter.lsp.positions import Positions
from porter.project.config import load_settings
from porter.project.discover import Tree, discover
from porter.settings import Settings
from porter.syntax.source import Source
from porter.tables import load_tables

_UNSAVED_NAME = "untitled.cu"
_UNSAVED_NAMES = {"hip": "untitled.hip", "python": "untitled.py"}


class Buffer(NamedTuple):
    """`file` is `None` for a buffer that has no place on disk."""

    file: Path | None
    language_id: str
    text: str
    version: int


class _Home(NamedTuple):
    folder: Folder
    path: str
    settings: Settings


def file_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(os.path.realpath(path)) if path and "\0" not in path else None


class Workspace:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self.encoding = "utf-16"
        self.roots: list[Path] = []
        self.buffers: dict[str, Buffer] = {}
        self._warn = warn
        self._folders: dict[object, Folder] = {}
        self._homes: dict[str, _Home] = {}
        self._documents: dict[str, Document] = {}

    def open(self, item: types.TextDocumentItem) -> None:
        file = file_of(item.uri)
        self.buffers[item.uri] = Buffer(file, item.language_id, item.text, item.version)
        self._homes.pop(item.uri, None)
        self._documents.clear()
        if file and any(folder.lacks(file) for folder in self._folders.values()):
            self.reread()

    def change(
        self, uri: str, changes: Sequence[types.TextDocumentContentChangeEvent], version: int
    ) -> None:
        if uri not in self.buffers:
            return
        text = self.buffers[uri].text
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = Positions(text, self.encoding).span(change.range)
                text = text[:start] + change.text + text[end:]
            else:
                text = change.text
        self.buffers[uri] = self.buffers[uri]._replace(text=text, version=version)
        self._documents.clear()

    def close(self, uri: str) -> None:
        self.buffers.pop(uri, None)
        self._homes.pop(uri, None)
        self._documents.clear()

    def reread(self) -> None:
        """Forgets the folders' contents and settings, which may have changed on disk."""
        if any(home.settings.maps for home in self._homes.values()):
            load_tables.cache_clear()
        self._folders.clear()
        self._homes.clear()
        self._documents.clear()

    def document(self, uri: str) -> Document | None:
        if not self._documents:
            self._take_buffers()
        return self._documents.get(uri)

    def one_document_a_folder(self) -> list[Document]:
        """Where to start a search of the whole workspace. A root with no open file has a blank."""
        found = {d.folder.tree.root: d for uri in self.buffers if (d := self.document(uri))}
        for root in self.roots:
            if root not in found:
                folder, path, settings = self._home(root / _UNSAVED_NAME, "")
                found[root] = Document(Source(path, ""), folder, settings, self.encoding, {})
        return list(found.values())

    def _take_buffers(self) -> None:
        for uri, buffer in self.buffers.items():
            if uri not in self._homes:
                self._homes[uri] = self._home(buffer.file, buffer.language_id)
        for folder in {home.folder for home in self._homes.values()}:
            uris = {home.path: uri for uri, home in self._homes.items() if home.folder is folder}
            folder.set_buffers({path: self.buffers[uri].text for path, uri in uris.items()})
            for path, uri in uris.items():
                source = folder.source(path)
                if source and len(source.text) <= MAX_FILE_BYTES:
                    settings = self._homes[uri].settings
                    self._documents[uri] = Document(source, folder, settings, self.encoding, uris)

    def _home(self, file: Path | None, language_id: str) -> _Home:
        settings = self._settings(file.parent if file else next(iter(self.roots), None))
        if not file:
            name = _UNSAVED_NAMES.get(language_id, _UNSAVED_NAME)
            return _Home(Folder(_empty_tree(Path(os.devnull))), name, settings)
        root = max((root for root in self.roots if file.is_relative_to(root)), default=None)
        # As on the command line, a file that stands alone sees only what lies near it.
        given = root or file
        key = (root or file.parent, settings.exclude)
        if key not in self._folders:
            try:
                tree = discover([given], settings.exclude)
            except PorterError:
                tree = _empty_tree(root or file.parent)
            self._folders[key] = Folder(tree)
        folder = self._folders[key]
        return _Home(folder, file.relative_to(folder.tree.root).as_posix(), settings)

    def _settings(self, start: Path | None) -> Settings:
        try:
            settings = load_settings(start) if start else Settings()
            load_tables(settings.maps)
        except PorterError as error:
            self._warn(f"porter: {error} The default settings are used.")
            return Settings()
        return settings


def _empty_tree(root: Path) -> Tree:
    return Tree(root, [], [], [], [], [], {}, {})
