"""`porter ptx`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from porter.analysis.ptx.concerns import totals
from porter.analysis.ptx.listing import is_listing, read_listing
from porter.encoding import decode, legible
from porter.errors import PorterError
from porter.limits import MAX_FILE_BYTES
from porter.output.terminal import emit, printable, say
from porter.reports import ptx_text


def command(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="From `nvcc -ptx -lineinfo`; - for standard input."),
    ],
    listing: Annotated[
        bool, typer.Option("--listing", help="Print the whole listing, clean and indented.")
    ] = False,
    directives: Annotated[
        bool, typer.Option(help="With --listing: keep .reg, .loc and other directives.")
    ] = False,
    comments: Annotated[bool, typer.Option(help="With --listing: keep the comments.")] = False,
    library: Annotated[
        bool, typer.Option(help="With --listing: keep external and library declarations.")
    ] = False,
) -> None:
    """Read a PTX listing and say what in it will not port."""
    shown = ptx_text.Shown(directives, comments, library)
    if any(shown) and not listing:
        raise PorterError("--directives, --comments and --library need --listing")
    items = read_listing(_read(file))
    if not is_listing(items):
        raise PorterError(f"{file} is not a PTX listing: make one with `nvcc -ptx -lineinfo`")
    lines = ptx_text.listing(items, shown) if listing else ptx_text.summary(items)
    text = "\n".join(printable(line.rstrip("\r")) for line in lines).rstrip("\n")
    emit(f"{legible(text)}\n".encode() if text else b"")
    if not listing:
        say(totals(items))


def _read(file: Path) -> str:
    try:
        with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise PorterError(f"cannot read {file}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise PorterError(
            f"{file} is over {MAX_FILE_BYTES >> 20} MiB: compile fewer kernels at once"
        )
    # NVRTC ends its listings with a zero byte.
    decoded = decode(data) or decode(data.rstrip(b"\0"))
    if not decoded:
        raise PorterError(f"{file} is binary: take its PTX out with `cuobjdump -ptx`")
    return decoded[0].rstrip("\0")
