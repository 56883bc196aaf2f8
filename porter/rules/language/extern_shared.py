"""`extern __shared__` variables that are no arrays of unknown length, which clang refuses."""

from collections.abc import Iterator

from porter.buildfiles.facts import asks_for_relocatable_code
from porter.model import Outcome, Span, replace
from porter.rules import rule
from porter.rules.codes import NO_EQUIVALENT
from porter.unit import Unit


@rule("__shared__")
def extern_shared(unit: Unit) -> Iterator[Outcome]:
    """Unless its code is relocatable, nvcc takes such a declaration for a definition."""
    source = unit.source
    for at in source.occurrences("__shared__") if "extern" in source.names else ():
        statement = source.statement_at(at.start)
        for keyword in source.occurrences_in("extern", statement)[:1]:
            lengths = [
                each.declaration.dimensions[:1] for each in unit.semantic.declared_in(statement)
            ]
            is_sized = [not length or bool(length[0].strip()) for length in lengths]
            if not any(is_sized):
                continue
            if all(is_sized) and not asks_for_relocatable_code(unit.project, unit.path):
                reason = "For nvcc this is static shared memory, and clang refuses the `extern`."
                yield replace(Span(keyword.start, source.skip_space(keyword.end)), "", reason)
            else:
                message = (
                    "clang takes `extern __shared__` only for an array of unknown length; write"
                    " `[]` for the launch's shared memory, or drop `extern`"
                )
                yield NO_EQUIVALENT.at(keyword, message)
