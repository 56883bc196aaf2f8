"""The HTML report: one file that holds its data as JSON, and draws only what is looked at."""

import json
from typing import Any

from porter.analysis.sizes.launches import wavefronts
from porter.encoding import text_of
from porter.engine.tree import FilePort
from porter.reports import wording
from porter.reports.describe import Description
from porter.reports.diff import Diff, added_text
from porter.reports.summary import LANGUAGE_TITLES, Summary
from porter.resources import TEMPLATES, templates

_SUPPORT_REASON = "Support code for what HIP lacks. It holds only the parts that this port uses."
_SCRIPTS = ("dom.js", "highlight.js", "overview.js", "findings.js", "changes.js", "page.js")


def render(summary: Summary) -> str:
    def asset(name: str) -> str:
        return (TEMPLATES / "reports" / name).read_text("utf-8")

    # With no `<` in it, nothing in the data can end its script element.
    data = json.dumps(_data(summary), separators=(",", ":")).replace("<", "\\u003c")
    template = templates().get_template("reports/report.html.j2")
    return template.render(
        summary=summary,
        style=asset("report.css"),
        script="\n".join(map(asset, _SCRIPTS)),
        data=data,
    )


def _data(summary: Summary) -> dict[str, Any]:
    known, lanes = summary.codes, summary.target.wavefront
    functions = (*summary.functions(kernels=True), *summary.functions(kernels=False))
    cute_items = (*summary.cute_items("cute-struct"), *summary.cute_items("cute-layout"))
    reasons: dict[str, int] = {}
    files = [_file(summary, file, reasons) for file in summary.port.files]
    return {
        "target": summary.target.name,
        "sites": {**summary.sites._asdict(), "percent": summary.sites.percent_automatic},
        "languages": [(LANGUAGE_TITLES[name], count) for name, count in summary.languages],
        "libraries": [library._asdict() for library in summary.libraries],
        "causes": [(c.code, c.severity, len(c.findings), c.files) for c in summary.causes],
        "codes": {c.code: known[c.code]._asdict() for c in summary.causes if c.code in known},
        "findings": [finding._asdict() for finding in summary.findings],
        "files": files,
        "reasons": list(reasons),
        "functions": [
            (
                p,
                f.line,
                wording.signature(f),
                f.kind,
                wording.launch_bounds(f),
                wording.shared_memory(f),
            )
            for p, f in functions
        ]
        + [
            (p, i.line, f"{i.name} ({wording.cute_facts(i)})", i.kind, "", "")
            for p, i in cute_items
        ],
        "launches": [
            (
                path,
                launch.line,
                launch.kernel,
                launch.threads,
                wavefronts(launch.threads, lanes),
                wording.launch_shared_memory(launch),
            )
            for path, launch in summary.launches()
        ],
    }


def _file(summary: Summary, file: FilePort, reasons: dict[str, int]) -> dict[str, Any]:
    hunks = [
        (
            hunk.starts_in_comment,
            [
                row[:3]
                if row.new is None
                else (*row[:4], [reasons.setdefault(text, len(reasons)) for text in row.reasons])
                for row in hunk.rows
            ],
        )
        for hunk in _diff(summary, file)
    ]
    return {
        "path": file.path,
        "language": file.language,
        "changed": file.changed,
        "created": file.created,
        "edits": file.edit_count,
        "hunks": hunks,
    }


def _diff(summary: Summary, file: FilePort) -> Diff:
    if isinstance(file.description, Description):
        return file.description.diff or []
    if not file.changed:
        return []
    # A support header is only ever added to. Any other support file is shown whole.
    versions = (summary.port.tree.read(file.path), file.content)
    old, new = (text_of(data) for data in versions)
    kept = f"{old.rstrip()}\n" if old and new.startswith(old.rstrip()) else ""
    return added_text(new[len(kept) :], kept.count("\n") + 1, _SUPPORT_REASON)
