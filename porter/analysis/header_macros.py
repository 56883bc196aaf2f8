"""A project's macro, such as `#define real float`, whose name a HIP header uses for its own."""

from collections.abc import Iterator

from porter.model import Change, insertion
from porter.syntax.directives import Include
from porter.tables.api import HEADER_WORDS
from porter.unit import Unit


def shield_from_macros(unit: Unit, include: Include, hip_header: str) -> Iterator[Change]:
    source = unit.source
    rows = (row for row in HEADER_WORDS if hip_header.startswith(row.header))
    used = {word for row in rows for word in row.words}
    if not used:
        return
    names = sorted(used & _macros_before(unit, include))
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


def _macros_before(unit: Unit, include: Include) -> set[str]:
    """What this file and its earlier includes define, and its includers before they include."""
    source, project = unit.source, unit.project
    names: set[str] = set()
    readers = [(source, include.span.start)]
    for path in project.includers(unit.path)[:12]:
        if reader := project.source(path):
            own = (i for i in reader.includes if project.resolve(path, i) == unit.path)
            readers += [(reader, i.span.start) for i in own]
    pending: list[str] = []
    for reader, end in readers:
        names.update(name for name, found in reader.macros.items() if found[0].name_at < end)
        earlier = (i for i in reader.includes if i.span.start < end)
        pending += filter(None, (project.resolve(reader.path, i) for i in earlier))
    seen = {unit.path}
    for path in pending:
        if path not in seen and (header := project.source(path)):
            seen.add(path)
            names.update(header.macros)
            pending += project.included(path)
    return names
