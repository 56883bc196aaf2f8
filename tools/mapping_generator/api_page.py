"""`docs/supported-apis.md`, from the tables as porter loads them."""

from collections import Counter, defaultdict

from porter.resources import templates
from porter.tables import Row, libraries, load_tables
from porter.tables.row import STATUSES


def render_api_page() -> str:
    tables = load_tables()
    by_library: dict[str, list[Row]] = defaultdict(list)
    for name in sorted(tables.names):
        by_library[tables.names[name].library].append(tables.names[name])
    known = libraries()
    order = [*(name for name in known if name in by_library), *sorted(by_library.keys() - known)]
    sections = [
        {
            "title": known[name].title if name in known else name.replace("_", " ").capitalize(),
            "counterpart": known[name].counterpart if name in known else "HIP",
            "counts": Counter(row.status for row in by_library[name]),
            "groups": _groups(by_library[name]),
        }
        for name in order
    ]
    return (
        templates()
        .get_template("docs/supported-apis.md.j2")
        .render(
            sections=sections,
            statuses=STATUSES,
            without_twin=[library for name, library in known.items() if name not in by_library],
        )
    )


def _groups(rows: list[Row]) -> list[tuple[tuple[str, str], list[Row]]]:
    """The rows that are not plain renames, gathered by status and advice."""
    groups = defaultdict(list)
    for row in rows:
        if row.status != "same":
            groups[row.status, row.advice].append(row)
    order = list(STATUSES)
    return sorted(groups.items(), key=lambda group: (order.index(group[0][0]), len(group[1])))
