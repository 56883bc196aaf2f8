"""hipBLAS's header takes cuBLAS's types only when two macros are defined before it."""

from collections.abc import Iterator

from porter.model import Change, Outcome, Span, insertion
from porter.rules import rule
from porter.unit import Unit

HIPBLAS_HEADER = "hipblas/hipblas.h"

# Without the first, ROCm 6 has enums and complex types of its own. Without the second, a half is
# a uint16_t.
_SELECTORS = ("HIPBLAS_V2", "HIPBLAS_USE_HIP_HALF")
_REASON = "These macros select the hipBLAS interface whose types match cuBLAS's."


@rule("include")
def blas_interface(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    selected: list[Span] = []
    for include in source.includes:
        row = unit.tables.header(include.header)
        if not row or row.library not in ("cublas", "cublaslt", "cusolver") or not row.hip:
            continue
        if unit.project.resolve(unit.path, include) or include.header == "cusolver_common.h":
            continue
        if any(region.holds(include.span) for region in selected):
            continue
        lines = [f"#define {macro} 1" for macro in _SELECTORS]
        if row.library == "cusolver":
            # cuSOLVER's headers bring in cuBLAS's, and hipSOLVER's do not.
            lines.append(f"#include <{HIPBLAS_HEADER}>")
        at = include.span.start
        text = "".join(f"{line}\n{source.indent_at(at)}" for line in lines)
        yield Change(include.written, _REASON, [insertion(at, text)])
        around = [branch.body for _, branch in source.branches_at(at)]
        selected.append(around[-1] if around else Span(0, len(source.text)))
