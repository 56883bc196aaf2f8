"""ROCm headers that only hipcc can compile, in files that a host compiler may get."""

from collections.abc import Iterator

from porter.languages import is_header, language_of_path
from porter.model import Change, Code, Outcome, insertion
from porter.resources import table_rows
from porter.rules import Stage, rule
from porter.support import is_piece
from porter.unit import Unit

NEEDS_HIPCC = Code(
    "needs-hipcc",
    "warning",
    "A C or C++ file now includes a header that gcc or g++ rejects.",
    "A host compiler accepts CUDA's header. ROCm's twin uses clang's AMD builtins, or C++.",
    "Compile the file with `hipcc -x hip`, or move the code that needs the header to a .cu file.",
    "// weights.cpp\n#include <cuda_bf16.h>",
)


@rule("include")
def host_compilers(unit: Unit) -> Iterator[Outcome]:
    rejected = {row["header"]: row["languages"].split() for row in table_rows("host_compilers")}
    for include in unit.source.includes:
        row = unit.tables.header(include.header)
        if not row or row.hip not in rejected or unit.project.resolve(unit.path, include):
            continue
        for path in (unit.path, *unit.scope.includers):
            if _host_language(unit, path) in rejected[row.hip]:
                message = (
                    f"a host compiler rejects <{row.hip}>; if one compiles {path}, use"
                    " `hipcc -x hip` for that file instead"
                )
                yield NEEDS_HIPCC.at(include.written, message)
                break


@rule("include")
def random_numbers_in_c(unit: Unit) -> Iterator[Outcome]:
    """hipRAND's C interface names `__half`, which HIP defines only for C++."""
    for include in unit.source.includes:
        if include.header != "curand.h" or unit.project.resolve(unit.path, include):
            continue
        if any(_host_language(unit, path) == "c" for path in (unit.path, *unit.scope.includers)):
            line = unit.source.line_at(include.span.start)
            text = "#ifndef __cplusplus\ntypedef unsigned short __half; /* for hipRAND */\n#endif\n"
            reason = "hipRAND names a type that HIP defines only for C++."
            yield Change(include.written, reason, [insertion(line.start, text)])


@rule(stage=Stage.SURVEY)
def support_code_in_c(unit: Unit) -> Iterator[Outcome]:
    """Support headers are C++."""
    if not unit.path.endswith(".c") or _host_language(unit, unit.path) != "c":
        return
    for name in sorted(unit.source.names.intersection(unit.tables.name_set)):
        if any(map(is_piece, unit.tables.names[name].needs)):
            for at in unit.uses(name)[:1]:
                message = f"what stands for `{name}` is C++; compile this file with `hipcc -x hip`"
                yield NEEDS_HIPCC.at(at, message)


def _host_language(unit: Unit, path: str) -> str | None:
    source = unit.project.source(path)
    if is_header(path) or language_of_path(path) != "cpp" or unit.project.includers(path):
        return None
    if source and not source.names.isdisjoint(("__global__", "__device__")):
        return None
    return "c" if path.endswith(".c") else "c++"
