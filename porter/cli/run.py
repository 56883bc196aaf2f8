"""`porter run`: build a HIP program and run it on the CPU."""

import os
import re
import select
import shutil
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Annotated

import typer

from porter.errors import PorterError
from porter.tables.targets import parse_targets
from porter.targets import DEFAULT_ARCH, Target


def command(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE... [-- ARGS]", help="The source files, then the program's arguments."
        ),
    ],
    arch: Annotated[
        list[str] | None,
        typer.Option(
            metavar="gfx942,...",
            help=f"Targets; with several, compare their outputs. [default: {DEFAULT_ARCH}]",
        ),
    ] = None,
    include: Annotated[
        list[str] | None, typer.Option("-I", metavar="DIR", help="Add an include folder.")
    ] = None,
    define: Annotated[
        list[str] | None, typer.Option("-D", metavar="NAME[=VALUE]", help="Define a macro.")
    ] = None,
    flag: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OPTION", help="Give hipcc an option, as in --flag=-std=c++20. May repeat."
        ),
    ] = None,
    timeout: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=0, help="Stop each run after this long; 0 for never."),
    ] = 300,
    ignore_lines: Annotated[
        str | None,
        typer.Option(
            metavar="REGEX", help="Lines that may differ between targets, such as timings."
        ),
    ] = None,
    hipcc: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The HIP compiler. [default: from ROCM_PATH, HIP_PATH or PATH]"
        ),
    ] = None,
) -> None:
    """Run a HIP program on the CPU, with the target's wavefront size.

    The exit status is the program's own, or: 1 the targets' outputs differ, 2 it does not build,
    121 unsupported operation, 122 trap, 123 memory fault, 124 time-out, 125 deadlock.
    """
    from porter.emulate.build import build
    from porter.emulate.compiler import inspect_hipcc
    from porter.emulate.execute import execute
    from porter.toolchain import find_hipcc

    sources, arguments = _split_at_dashes(words)
    targets = parse_targets(",".join(arch) if arch else DEFAULT_ARCH)
    try:
        ignore = re.compile(ignore_lines) if ignore_lines else None
    except re.error as error:
        raise PorterError(f"--ignore-lines is not a regular expression: {error}") from error
    flags = [
        *(f"-I{folder}" for folder in include or ()),
        *(f"-D{macro}" for macro in define or ()),
        *(flag or ()),
    ]
    compiler = inspect_hipcc(find_hipcc(hipcc), targets[0].name)
    # Unwinding stops the program and removes its folder.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with TemporaryDirectory(prefix="porter-run-") as folder:
        own_flags = {source: _flags_of_tree(source) for source in sources}
        programs = build(compiler, sources, flags, targets, Path(folder), own_flags)
        if len(targets) == 1:
            raise typer.Exit(execute(programs[targets[0]], arguments, timeout or None))
        raise typer.Exit(_run_and_compare(programs, arguments, timeout or None, ignore))


def _flags_of_tree(source: Path) -> list[str]:
    """In a tree that keeps CUDA, the headers under CUDA's names."""
    from porter.encoding import text_of
    from porter.project.mode import kept_root, shadow_flags

    root = kept_root(source.resolve()) if source.is_file() else None
    return shadow_flags(root, source.name, text_of(source.read_bytes())) if root else []


def _split_at_dashes(words: list[str]) -> tuple[list[Path], list[str]]:
    """The option parser drops the `--`, so its place comes from the raw command line."""
    after = len(sys.argv) - sys.argv.index("--") - 1 if "--" in sys.argv else 0
    count = len(words) - after
    if count < 1:
        raise PorterError("no source file before `--`.")
    return list(dict.fromkeys(map(Path, words[:count]))), words[count:]


def _run_and_compare(
    programs: dict[Target, Path],
    arguments: list[str],
    timeout: float | None,
    ignore: re.Pattern[str] | None,
) -> int:
    from porter.emulate.compare import Run, differences
    from porter.emulate.execute import execute

    runs = []
    with TemporaryFile() as given:
        if replay := _input_is_waiting():  # each run gets a copy
            shutil.copyfileobj(sys.stdin.buffer, given)
        for target, program in programs.items():
            print(f"porter: {_label(target)}", file=sys.stderr, flush=True)
            given.seek(0)
            with TemporaryFile() as printed:
                status = execute(program, arguments, timeout, given if replay else None, printed)
                printed.seek(0)
                runs.append(Run(target, status, printed.read()))
            sys.stdout.buffer.write(runs[-1].output)
            sys.stdout.flush()
    differ = False
    for other in runs[1:]:
        report = differences(runs[0], other, ignore)
        verdict = (
            "outputs differ between {} and {}:" if report else "{} and {} give the same output"
        )
        print(
            f"porter: {verdict.format(_label(runs[0].target), _label(other.target))}",
            *report,
            sep="\n",
            file=sys.stderr,
        )
        differ = differ or bool(report)
    return next((run.status for run in runs if run.status), int(differ))


def _input_is_waiting() -> bool:
    """A terminal, or a pipe that nobody writes to, must not hold the run up."""
    return bool(sys.stdin) and not os.isatty(0) and bool(select.select([0], [], [], 0)[0])


def _label(target: Target) -> str:
    return f"{target.name} ({target.wavefront} lanes)"
