"""hipRAND's C interface names `__half`, which HIP defines only for C++."""

from collections.abc import Iterator

from porter.analysis.host_compilers import host_units
from porter.model import Change, Outcome, insertion
from porter.rules import rule
from porter.unit import Unit


@rule("include")
def random_numbers_in_c(unit: Unit) -> Iterator[Outcome]:
    for include in unit.source.includes:
        if include.header != "curand.h" or unit.project.resolve(unit.path, include):
            continue
        if host_units(unit, "c"):
            line = unit.source.line_at(include.span.start)
            text = "#ifndef __cplusplus\ntypedef unsigned short __half; /* for hipRAND */\n#endif\n"
            reason = "hipRAND names a type that HIP defines only for C++."
            yield Change(include.written, reason, [insertion(line.start, text)])
