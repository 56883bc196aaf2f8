"""What the editor has told us, at one moment. It is all that a worker needs to know."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lsprotocol import types

from porter.lsp.positions import Positions


class Buffer(NamedTuple):
    """`opening` tells a buffer from an earlier one of the same file."""

    language_id: str
    text: str
    version: int
    opening: int


class Snapshot(NamedTuple):
    """Never changed. `roots` and the keys of `buffers` are URIs."""

    encoding: str = "utf-16"
    roots: tuple[str, ...] = ()
    buffers: Mapping[str, Buffer] = {}
    openings: int = 0
    disk_changes: int = 0

    def opened(self, item: types.TextDocumentItem) -> "Snapshot":
        buffer = Buffer(item.language_id, item.text, item.version, self.openings)
        return self._replace(buffers={**self.buffers, item.uri: buffer}, openings=self.openings + 1)

    def edited(
        self, uri: str, changes: Sequence[types.TextDocumentContentChangeEvent], version: int
    ) -> "Snapshot":
        if uri not in self.buffers:
            return self
        text = self.buffers[uri].text
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = Positions(text, self.encoding).span(change.range)
                text = text[:start] + change.text + text[end:]
            else:
                text = change.text
        buffer = self.buffers[uri]._replace(text=text, version=version)
        return self._replace(buffers={**self.buffers, uri: buffer})

    def closed(self, uri: str) -> "Snapshot":
        return self._replace(buffers={key: b for key, b in self.buffers.items() if key != uri})

    def after_disk_change(self) -> "Snapshot":
        return self._replace(disk_changes=self.disk_changes + 1)
