"""Bytes to text and back, so that every byte that porter does not edit is kept.

Only a byte-order mark names a codec. All else is read as UTF-8, and a byte that is not UTF-8
stands for itself, as a lone surrogate.
"""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from porter.errors import PorterError

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"", "utf-8"),
)
# As git does, this much is searched for the zero byte that shows binary data.
_SNIFFED_CHARACTERS = 8000

_UNDECODED = re.compile(r"[\ud800-\udfff]")

NOT_TEXT = "it is binary, or UTF-16 with no byte-order mark; if it is text, save it as UTF-8"


class Encoding(NamedTuple):
    codec: str = "utf-8"
    mark: bytes = b""
    bare_returns: bool = False

    def encode(self, text: str) -> bytes:
        if self.bare_returns:
            text = text.replace("\n", "\r")
        return self.mark + text.encode(self.codec, self.errors)

    @property
    def errors(self) -> str:
        return "surrogateescape" if self.codec == "utf-8" else "surrogatepass"

    @property
    def keeps_lines(self) -> bool:
        """Whether the lines of the text are those that `diff` sees in the bytes."""
        return self.codec == "utf-8" and not self.bare_returns


def decode(data: bytes) -> tuple[str, Encoding] | None:
    """The text and how to write it back; `None` for binary data."""
    encoding = next(Encoding(codec, mark) for mark, codec in _MARKS if data.startswith(mark))
    try:
        text = data[len(encoding.mark) :].decode(encoding.codec, encoding.errors)
    except UnicodeDecodeError:  # UTF-16 or UTF-32 that ends within a character
        return None
    if "\0" in text[:_SNIFFED_CHARACTERS]:
        return None
    if "\n" not in text and "\r" in text:
        return text.replace("\r", "\n"), encoding._replace(bare_returns=True)
    return text, encoding


def text_of(data: bytes | None) -> str:
    """Empty for what is missing or binary."""
    decoded = decode(data or b"")
    return decoded[0] if decoded else ""


def read_text(path: Path, may_be_binary: bool = False) -> str:
    """With `may_be_binary`, what is not text is empty."""
    try:
        decoded = decode(path.read_bytes())
    except OSError as error:
        raise PorterError(f"cannot read {path}: {error.strerror}") from error
    if not decoded and not may_be_binary:
        raise PorterError(f"cannot read {path}: {NOT_TEXT}")
    return decoded[0] if decoded else ""


def legible(text: str) -> str:
    """`text` for people to read, with U+FFFD for each byte that was not UTF-8."""
    return _UNDECODED.sub("\N{REPLACEMENT CHARACTER}", text)
