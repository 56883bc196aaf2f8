"""Findings as diagnostics."""

from lsprotocol import types

from porter.lsp.document import Document
from porter.model import Remark

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


def diagnostic(document: Document, remark: Remark) -> types.Diagnostic:
    return types.Diagnostic(
        range=document.positions.range(remark.at),
        message=remark.message,
        severity=_SEVERITIES[remark.severity],
        code=remark.code,
        source="porter",
    )


def diagnostics(document: Document) -> list[types.Diagnostic]:
    remarks = [] if document.is_excluded else document.port.remarks
    return [diagnostic(document, remark) for remark in remarks]
