"""What `porter scan` prints: the answer first, then the listing."""

from collections.abc import Iterator, Sequence

from porter.engine.tree import FilePort
from porter.english import plural
from porter.languages import SUPPORT_FOLDER
from porter.output.terminal import printable
from porter.reports import wording
from porter.reports.summary import LANGUAGE_TITLES, Cause, Summary, inventory_of

_MOST_KINDS = 4


def scan_text(summary: Summary, listing: bool = True, verbose: bool = False) -> str:
    lines = [*_overview(summary), *_libraries(summary), *_sites(summary)]
    lines += _causes(summary, verbose)
    listed = [line for file in summary.files for line in _file(summary, file)] if listing else []
    if listed:
        lines += ["", "Kernels, device functions and launches", *listed, "", summary.verdict]
    return "".join(f"{printable(line)}\n" for line in lines)


def _table(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.rjust(width) if index in right else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield f"  {'  '.join(cells)}".rstrip()


def _overview(summary: Summary) -> Iterator[str]:
    target = summary.target
    yield (
        f"{summary.name}, for {target.name} ({target.wavefront}-lane wavefronts,"
        f" {wording.short_bytes(target.shared_bytes)} of shared memory a block)"
    )
    if summary.keep_cuda:
        yield "Keeping CUDA: names keep their spelling, and headers give them to the AMD build."
    yield from ("", "Files")
    rows = []
    for language, count in summary.languages:
        changed = sum(file.changed for file in summary.files if file.language == language)
        note = f"{changed:,} to change" if changed else ""
        rows.append((f"{count:,}", LANGUAGE_TITLES[language], note))
    yield from _table(rows, right=[0]) if rows else ["  No source or build files."]
    counts = {
        "kernel": summary.functions(kernels=True),
        "device function": summary.functions(kernels=False),
    }
    held = [plural(len(list(found)), noun) for noun, found in counts.items()]
    launches = len(list(summary.launches()))
    yield f"  They hold {', '.join(held)} and {launches:,} launch{'es' * (launches != 1)}."
    if summary.keep_cuda and summary.support_changes:
        yield f"  {plural(len(summary.support_changes), 'file')} to write in {SUPPORT_FOLDER}/."


def _libraries(summary: Summary) -> Iterator[str]:
    rows = [
        (
            use.title,
            plural(use.uses, "use"),
            f"in {plural(use.files, 'file')}",
            f"-> {use.counterpart or 'nothing on AMD'}{' (by hand)' * use.by_hand}",
        )
        for use in summary.libraries
    ]
    if rows:
        yield from ("", "Libraries", *_table(rows, right=[1]))


def _sites(summary: Summary) -> Iterator[str]:
    sites = summary.sites
    yield from ("", "Sites")
    if not sites.total:
        yield "  Nothing to port."
        return
    rows = [
        (f"{sites.automatic:,}", f"port by themselves ({sites.percent_automatic:g}%)"),
        (f"{sites.review:,}", "to review (warnings)"),
        (f"{sites.manual:,}", f"to port by hand (errors){summary.caveat}"),
    ]
    yield from _table(rows, right=[0])


def _causes(summary: Summary, verbose: bool) -> Iterator[str]:
    causes = [cause for cause in summary.causes if verbose or cause.severity != "note"]
    if causes:
        yield from ("", "Left for a person")
    for cause in causes:
        count = plural(len(cause.findings), cause.severity)
        yield f"  {cause.code}: {count} in {plural(cause.files, 'file')}"
        if code := summary.codes.get(cause.code):
            yield f"    {code.summary}"
        yield from _examples(cause, verbose)


def _examples(cause: Cause, verbose: bool) -> Iterator[str]:
    if verbose:
        yield from (f"    {f.path}:{f.line}:{f.column}: {f.message}" for f in cause.findings)
        return
    kinds = cause.kinds
    for first, *others in kinds[:_MOST_KINDS]:
        yield f"    {1 + len(others):5,} x {first.path}:{first.line}: {first.message}"
    if rest := sum(map(len, kinds[_MOST_KINDS:])):
        yield f"    {rest:5,} more: see -v"


def _file(summary: Summary, file: FilePort) -> Iterator[str]:
    inventory = inventory_of(file)
    rows = [
        (f.line, f.kind, "; ".join([wording.signature(f), *wording.function_facts(f)]))
        for f in inventory.functions
    ]
    for launch in inventory.launches:
        text = f"{launch.kernel or wording.UNKNOWN}: "
        text += wording.block(launch.threads, summary.target.wavefront)
        if launch.dynamic_shared_bytes != 0 or launch.static_shared_bytes:
            text += f"; shared memory {wording.launch_shared_memory(launch)}"
        rows.append((launch.line, "launch", text))
    for item in inventory.cute_items:
        rows.append((item.line, item.kind, f"{item.name}; {wording.cute_facts(item)}"))
    if file.language == "ptx":
        notes = (f for f in file.findings if f.severity == "note")
        rows += [(f.line, f.severity, f"{f.message} [{f.code}]") for f in notes]
    if rows or file.language == "ptx":
        yield f"  {file.path}{' (PTX listing)' * (file.language == 'ptx')}"
        yield from (f"  {line:7}  {kind:12}  {text}" for line, kind, text in sorted(rows))
