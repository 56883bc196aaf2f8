"""`porter check`."""

from pathlib import Path
from typing import Annotated

import typer

from porter import golden
from porter.english import plural
from porter.output.terminal import emit, say


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A golden case, or a folder of them.")
    ],
    update: Annotated[bool, typer.Option("--update", help="Rewrite the golden files.")] = False,
) -> None:
    """Compare fresh output with golden files, or rewrite them."""
    cases = golden.find_cases(folder)
    stale = 0
    for case in cases:
        fresh = golden.fresh_files(golden.port_case(case))
        if diff := golden.differences(case, fresh):
            stale += 1
            if update:
                golden.update(case, fresh)
            else:
                emit(diff)
            say(f"{case}: {'updated' if update else 'differs'}")
    if update:
        say(f"Updated {stale} of {plural(len(cases), 'golden case')}.")
    else:
        say(f"{len(cases) - stale} of {plural(len(cases), 'golden case')} match.")
        raise typer.Exit(int(stale > 0))
