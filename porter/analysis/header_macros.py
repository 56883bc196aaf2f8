"""A project's name, such as `real` in `#define real float`, that a HIP header uses for its own."""

from collections.abc import Iterator, Set

from porter.analysis.host_compilers import reaches_host_compiler
from porter.model import Change, insertion
from porter.project.visible import MOST_INCLUDERS, seen_from
from porter.syntax.directives import Include
from porter.syntax.source import Source
from porter.tables.api import HEADER_WORDS
from porter.unit import Unit


def shield_from_macros(unit: Unit, include: Include, hip_header: str) -> Iterator[Change]:
    source = unit.source
    rows = (row for row in HEADER_WORDS if hip_header.startswith(row.header))
    used = {word for row in rows for word in row.words}
    # A unit for hipcc starts with the runtime's header.
    if not used or (hip_header.startswith("hip/hip_runtime") and not reaches_host_compiler(unit)):
        return
    names = sorted(_macros_before(unit, include, used))
    if not names:
        return
    before = "".join(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in names)
    after = "".join(f'\n#pragma pop_macro("{name}")' for name in names)
    end = include.span.end - source.text.endswith("\r", 0, include.span.end)
    yield Change(
        include.written,
        f"{hip_header} uses {', '.join(names)} for its own, and the project defines that.",
        [insertion(include.span.start, before), insertion(end, after)],
    )


def _macros_before(unit: Unit, include: Include, wanted: set[str]) -> set[str]:
    """What this file and its earlier includes define, and its includers before they include."""
    source, project = unit.source, unit.project
    readers = [(source, include.span.start)]
    for path in project.includers(unit.path)[:MOST_INCLUDERS]:
        if reader := project.source(path):
            readers += [(reader, i.span.start) for i in project.includes_of(path, unit.path)]
    names: set[str] = set()
    headers: list[str] = []
    for reader, end in readers:
        names.update(n for n in wanted & reader.macros.keys() if reader.macros[n][0].name_at < end)
        earlier = (project.resolve(reader.path, i) for i in reader.includes if i.span.start < end)
        headers += [path for path in earlier if path and path != unit.path]
    return names | (seen_from(project, headers) - unit.files.itself).listed(wanted, _macro_names)


def _macro_names(source: Source) -> Set[str]:
    return source.macros.keys()


def shield_from_namespaces(unit: Unit, include: Include, hip_header: str) -> Iterator[Change]:
    """hipRAND has a global namespace `detail`, which `using namespace cv` makes ambiguous."""
    if hip_header != "hiprand/hiprand_kernel.h" or not unit.files.family.where(_opens_a_library):
        return
    before = "#include <rocrand/rocrand_kernel.h>\n#define detail hiprand_detail\n"
    end = include.span.end - unit.source.text.endswith("\r", 0, include.span.end)
    edits = [insertion(include.span.start, before), insertion(end, "\n#undef detail")]
    yield Change(include.written, f"{hip_header} has a global namespace `detail`.", edits)


def _opens_a_library(source: Source) -> bool:
    starts = (at.end for at in source.occurrences("namespace") if source.follows(at.start, "using"))
    return any(not source.precedes(at, "std", "cooperative_groups", "cg") for at in starts)
