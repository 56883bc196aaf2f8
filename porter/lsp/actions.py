"""Quick fixes, and "Port this file"."""

from collections import Counter
from collections.abc import Iterator

from lsprotocol import types

from porter.engine.file import UnitPort
from porter.engine.splice import splice
from porter.english import plural
from porter.lsp.diagnostics import diagnostic
from porter.lsp.document import Document
from porter.lsp.edits import Client, FileEdit, own_changes, part_of, port_for, workspace_edit
from porter.model import Change, Remark, Replacement, Span

QUICK_FIX = "quickfix"
PORT_FILE = "source.portFile"
_MOST_FINDINGS = 5


def code_actions(document: Document, selection: Span, client: Client) -> list[types.CodeAction]:
    if document.is_excluded:
        return []
    port = port_for(document, client)
    remarks = [remark for remark in port.remarks if _touch(remark.at, selection)][:_MOST_FINDINGS]
    changes = _changes_at(document, port, selection, remarks)
    actions = []
    if changes and (edit := _safe_part(document, port, changes)):
        reasons = {change.reason for change in changes if change.edits}
        title = f"Port this: {reasons.pop()}" if len(reasons) == 1 else "Port this code"
        fixed = [diagnostic(document, remark) for remark in remarks]
        fix = workspace_edit(client, [edit])
        actions.append(types.CodeAction(title, QUICK_FIX, fixed or None, True, edit=fix))
    # Editors show only quick fixes beside the cursor, and source actions in a menu of their own.
    kinds = [QUICK_FIX] * bool(changes or remarks) + [PORT_FILE]
    for title, files in _whole_files(document, port, client):
        whole = workspace_edit(client, files)
        actions += [types.CodeAction(title, kind, edit=whole) for kind in kinds]
    for remark in {remark.code: remark for remark in remarks}.values():
        if ignoring := _ignore_comment(document, remark):
            actions.append(
                types.CodeAction(
                    f"Ignore {remark.code} on this line",
                    QUICK_FIX,
                    [diagnostic(document, remark)],
                    edit=workspace_edit(client, [FileEdit(document, [ignoring])]),
                )
            )
    return actions


def _touch(first: Span, second: Span) -> bool:
    return first.start <= second.end and second.start <= first.end


def _changes_at(
    document: Document, port: UnitPort, selection: Span, remarks: list[Remark]
) -> list[Change]:
    """A finding at a function's name is about the whole function."""
    places = [selection]
    for remark in remarks:
        function = document.source.function_at(remark.at.start) if document.is_cpp else None
        places.append(function.span if function and function.name_span == remark.at else remark.at)
    changes = [c for c in own_changes(port) if any(_touch(c.at, place) for place in places)]
    return changes if any(change.edits for change in changes) else []


def _safe_part(document: Document, port: UnitPort, changes: list[Change]) -> FileEdit | None:
    """Part of a port, unless making it would keep porter from making the rest.

    That can happen: a file with no CUDA name left counts as HIP, which is never edited.
    """
    rest = [change for change in own_changes(port) if change not in changes and change.edits]
    if rest and document.settings.warp == "native":
        return None  # code is widened together or not at all
    edit = part_of(document, port, changes)
    if rest:
        later = document.edited(splice(document.source.text, edit.replacements)).port
        if Counter(c.reason for c in rest) - Counter(c.reason for c in later.changes):
            return None
    return edit


def _whole_files(
    document: Document, port: UnitPort, client: Client
) -> Iterator[tuple[str, list[FileEdit]]]:
    this = [FileEdit(document, port.replacements, port.pieces)] if port.replacements else []
    headers = []
    for source in (
        document.unit.files.visible - document.unit.files.itself if document.is_cpp else ()
    ):
        header = document.other(source.path)
        if header and not header.is_excluded and (ported := port_for(header, client)).replacements:
            headers.append(FileEdit(header, ported.replacements, ported.pieces))
    if this:
        yield "Port this file to HIP", this
    if headers:
        count = plural(len(headers), "header")
        yield f"Port {'this file and ' * bool(this)}the {count} that it includes", this + headers


def _ignore_comment(document: Document, remark: Remark) -> Replacement | None:
    """A comment on a line of its own, where that is safe: not in a string or a continued line."""
    source = document.source
    line = source.line_at(remark.at.start)
    if not document.is_cpp or (line.start and source.code[line.start - 1] != "\n"):
        return None
    text = f"{source.indent_at(line.start)}// porter: ignore[{remark.code}]{source.newline}"
    return Replacement(line.start, line.start, text, "")
