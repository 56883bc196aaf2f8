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
    stale = {}
    for case in cases:
        fresh = golden.fresh_files(golden.port_case(case))
        if diff := golden.differences(case, fresh):
            stale[case] = fresh
            if update:
                golden.check_update(case, fresh)
            else:
                emit(diff)
                say(f"{case}: differs")
    total = plural(len(cases), "golden case")
    if not update:
        say(f"{len(cases) - len(stale)} of {total} match.")
        raise typer.Exit(1 if stale else 0)
    for case, fresh in stale.items():
        golden.update(case, fresh)
        say(f"{case}: updated")
    say(f"Updated {len(stale)} of {total}.")
