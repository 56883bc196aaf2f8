"""`porter port`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from porter.cli import options, verify
from porter.engine.standalone import port_standalone
from porter.engine.tree import Port, Wanted, port_tree
from porter.english import plural
from porter.errors import PorterError
from porter.languages import language_of_path
from porter.limits import MAX_FILE_BYTES
from porter.output import terminal
from porter.output.in_place import finish_interrupted, write_in_place
from porter.output.writing import check_destination, write_copy, write_product
from porter.project.discover import Tree, discover
from porter.reports import wanted_for, write_reports
from porter.settings import Settings

_STANDARD = Path("-")


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Files or folders; - for standard input."),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="DIR", help="Write a ported copy; - prints one file."
        ),
    ] = None,
    in_place: Annotated[bool, typer.Option("--in-place", help="Rewrite the files.")] = False,
    patch: Annotated[
        Path | None, typer.Option("--patch", metavar="FILE", help="Write the patch.")
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Let -o replace files in a folder that holds others."),
    ] = False,
    compiles: Annotated[
        bool, typer.Option("--verify", help="Also compile the port with the HIP compiler.")
    ] = False,
    hipcc: verify.Hipcc = None,
    includes: verify.Includes = None,
    defines: verify.Defines = None,
    flags: verify.Flags = None,
    database: verify.Database = None,
    reports: options.Reports = None,
    arch: options.Arch = None,
    warp: options.Warp = None,
    launch: options.Launch = None,
    exclude: options.Exclude = None,
    maps: options.Maps = None,
    strict: options.Strict = None,
    jobs: options.Jobs = None,
    config: options.Config = None,
    verbose: options.Verbose = False,
) -> None:
    """Port files or trees. With no output option, print the patch and write nothing."""
    if in_place and (output or _STANDARD in paths):
        raise PorterError("--in-place goes with neither -o nor standard input")
    settings = options.settings_for(
        paths,
        config,
        arch=arch,
        warp=warp,
        launch=launch,
        exclude=exclude,
        maps=maps,
        strict=strict,
        jobs=jobs,
    )
    reports = reports or []
    if _STANDARD in paths and not (output or patch):
        output = _STANDARD
    if not (output or in_place or patch):
        patch = _STANDARD
    wanted = wanted_for(reports, Wanted(content=bool(output or in_place), patch=bool(patch)))
    compiling = (hipcc, includes, defines, flags, database)
    if any(compiling) and not compiles:
        raise PorterError("--hipcc, -I, -D, --flag and --compile-commands go with --verify")
    if compilation := verify.compilation(*compiling) if compiles else None:
        wanted = wanted._replace(content=True, replacements=True)
    products = [*reports, *filter(None, [patch])]

    if _STANDARD in (output, *paths):
        port = _port_one_text(paths, output, patch, settings, wanted)
    else:
        tree = discover(paths, settings.exclude, skip=output)
        _refuse_overwriting_sources(tree, products)
        if output:
            check_destination(tree, paths, output)
        if in_place and finish_interrupted(tree):
            tree = discover(paths, settings.exclude)
        port = port_tree(tree, settings, wanted, terminal.ProgressLine("Ported"))
    findings, verdict = port.findings, None
    if compilation:
        from porter.verify.tree import verify_port

        verdict = verify_port(port, compilation, terminal.ProgressLine("Compiled"))
        findings = sorted([*findings, *verdict.findings], key=lambda finding: finding[:3])

    failures = []
    if output and output != _STANDARD:
        failures = write_copy(port, output, overwrite, products)
    write_reports(reports, port, findings)
    if patch and patch != _STANDARD:
        write_product(patch, port.patch)
    if in_place:
        failures = write_in_place(port)
    if _STANDARD in (patch, output):
        terminal.emit(port.patch if patch == _STANDARD else port.files[0].content or b"")

    terminal.print_findings(findings, verbose)
    if failures:
        for failure in failures:
            terminal.say(f"porter: error: {terminal.printable(failure)}")
        count = plural(len(failures), "file")
        raise PorterError(
            f"{count} could not be written; fix the cause and run the same command again"
        )
    if verdict:
        verify.print_verdict(verdict, settings)
    terminal.print_summary(port, findings, _outcome(output, in_place, patch), verbose)
    raise typer.Exit(terminal.exit_status(findings, settings.strict))


def _port_one_text(
    paths: list[Path], output: Path | None, patch: Path | None, settings: Settings, wanted: Wanted
) -> Port:
    if len(paths) > 1 or paths[0].is_dir():
        raise PorterError("-o - and standard input take exactly one file")
    if output not in (None, _STANDARD):
        raise PorterError("standard input has no name to write under -o DIR; use -o -")
    if output == patch:
        raise PorterError("-o and --patch cannot both go to standard output")
    if paths[0] == _STANDARD:
        return port_standalone(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), settings, wanted)
    return port_standalone(discover(paths), settings, wanted)


def _refuse_overwriting_sources(tree: Tree, products: list[Path]) -> None:
    for product in products:
        if language_of_path(product.name) and product.resolve().is_relative_to(tree.root):
            raise PorterError(f"{product} is named like a source file; give the patch another name")


def _outcome(output: Path | None, in_place: bool, patch: Path | None) -> str:
    if in_place:
        return "Rewritten in place."
    if output:
        return "" if output == _STANDARD else f"Written to {output}."
    if patch != _STANDARD:
        return f"Patch written to {patch}."
    return "Nothing was written: use -o DIR, --in-place or --patch FILE."
