"""Where the data folders are: inside the package when installed, beside it in a checkout."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import BytecodeCache, Environment

PACKAGE = Path(__file__).parent
DATA = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = DATA / "templates"


@cache
def templates() -> "Environment":
    """The Jinja2 environment. Templates named `*.html.j2` escape what they are given."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    return Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=_bytecode_cache(),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _bytecode_cache() -> "BytecodeCache | None":
    """Compiling the templates can take longer than a port. Jinja2 keeps them in a private
    folder under the system's temporary one; where it cannot, porter is only slower.
    """
    from jinja2.bccache import Bucket, FileSystemBytecodeCache

    class Cache(FileSystemBytecodeCache):
        def dump_bytecode(self, bucket: Bucket) -> None:
            with suppress(OSError):
                super().dump_bytecode(bucket)

    try:
        return Cache(pattern="porter-%s.cache")
    except (OSError, RuntimeError):
        return None
