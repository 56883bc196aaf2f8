"""`porter lsp`."""

from typing import Annotated

import typer


def command(
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Changes nothing; some editors always pass it.")
    ] = True,
) -> None:
    """Run the language server on standard input and output."""
    from porter.lsp.server import serve

    serve()
