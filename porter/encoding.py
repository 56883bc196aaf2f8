"""Bytes to text and back, so that every byte that porter does not edit is kept."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# The second byte of a Shift-JIS or GBK character can be a backslash, which would otherwise seem
# to continue a comment or escape a quote.
_DOUBLE_BYTE = ("gb2312", "cp932", "gbk", "big5")
_NOT_WESTERN = rb"[\x80-\xff]{2}|[\x80-\x9f]\\"
_SNIFFED_BYTES = 8000


class Encoding(NamedTuple):
    codec: str = "utf-8"
    mark: bytes = b""
    bare_returns: bool = False

    def encode(self, text: str) -> bytes:
        if self.bare_returns:
            text = text.replace("\n", "\r")
        return self.mark + text.encode(self.codec, "surrogateescape")

    @property
    def keeps_lines(self) -> bool:
        """Whether the lines of the text are those that `diff` sees in the bytes."""
        return not (self.bare_returns or self.codec.startswith(("utf-16", "utf-32")))


def decode(data: bytes) -> tuple[str, Encoding] | None:
    """The text and how to write it back; `None` for binary data."""
    for encoding in _candidates(data):
        errors = "surrogateescape" if encoding.mark == codecs.BOM_UTF8 else "strict"
        try:
            text = data[len(encoding.mark) :].decode(encoding.codec, errors)
            if encoding.codec != "utf-8" and encoding.encode(text) != data:
                continue
        except UnicodeError:
            continue
        if "\0" in text[:_SNIFFED_BYTES]:
            return None
        if "\n" not in text and "\r" in text:
            return text.replace("\r", "\n"), encoding._replace(bare_returns=True)
        return text, encoding
    return None


def _candidates(data: bytes) -> Iterable[Encoding]:
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return [Encoding(codec, mark)]
    if data[:8].count(0) == 4:
        if re.match(rb"(?:[\t-~]\0){4}", data):
            return [Encoding("utf-16-le")]
        if re.match(rb"(?:\0[\t-~]){4}", data):
            return [Encoding("utf-16-be")]
    return map(Encoding, _unmarked_codecs(data))


def _unmarked_codecs(data: bytes) -> Iterator[str]:
    yield "utf-8"
    if re.search(_NOT_WESTERN, data):
        yield from _DOUBLE_BYTE
    yield "latin-1"
