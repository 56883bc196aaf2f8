"""Toolkit names that a macro puts together, which no table can see."""

import re
from collections.abc import Iterator

from porter.model import Code, Outcome, Span, replace
from porter.rules import Stage, rule
from porter.syntax.directives import Macro
from porter.syntax.masking import words
from porter.unit import Unit

TOKEN_PASTING = Code(
    "token-pasting",
    "warning",
    "A macro builds a toolkit name with `##`.",
    "The whole name appears nowhere, so it cannot be looked up. porter changes the prefix only"
    " when every use of the macro that it can see builds a name that HIP spells the same way."
    " Otherwise the finding is an error.",
    "Write the names out, or change the prefix by hand and check each name with `porter explain`.",
    "#define GPU(name) cuda##name",
)

_PASTED = re.compile(
    r"(?<![\w#])((?:cuda|CUDA|cublas|CUBLAS|cufft|CUFFT|curand|CURAND|cusparse|CUSPARSE|cusolver"
    r"|CUSOLVER|cudnn|CUDNN|nvrtc|NVRTC|CU_|cu[A-Z])\w*|cu)((?:\s*##\s*\w+)+)"
)


@rule(stage=Stage.EARLY)
def token_pasting(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    if "##" not in source.code:
        return
    for macro in (macro for macros in source.macros.values() for macro in macros):
        for match in _PASTED.finditer(source.code, *macro.body):
            prefix, at = match[1], Span(*match.span(1))
            if prefix in (macro.parameters or ()) or source.follows(at.start, "##"):
                continue
            names = _built_names(unit, macro, [prefix, *words(match[2])])
            rows = [unit.tables.name(name) or unit.tables.unsupported(name) for name in names]
            is_toolkit = any(rows) or any(name.startswith(prefix) for name in unit.tables.name_set)
            if not is_toolkit or (names and all(map(unit.ownership.declarations, names))):
                continue
            prefixes = {
                row.hip.removesuffix(name[len(prefix) :])
                if row and row.status == "same" and row.hip.endswith(name[len(prefix) :])
                else None
                for name, row in zip(names, rows, strict=True)
            }
            if len(prefixes) == 1 and (hip := prefixes.pop()):
                needs = [need for row in rows if row for need in row.needs]
                yield replace(
                    at, hip, f"Each name built from {prefix} starts with {hip} in HIP.", needs
                )
                yield TOKEN_PASTING.at(
                    at,
                    f"`{prefix}##` became `{hip}##`, which is right for the names built here"
                    f" ({', '.join(names[:4])}{', ...' * (len(names) > 4)}); check any others",
                )
            else:
                yield TOKEN_PASTING.at(
                    at,
                    f"`{prefix}##` builds names that porter cannot rename; write them out, or"
                    " change the prefix by hand and check each with `porter explain`",
                    "error" if any(rows) else "warning",
                )


def _built_names(unit: Unit, macro: Macro, parts: list[str]) -> list[str]:
    names = set()
    for source in unit.scope.mentioning(macro.name):
        for at in source.occurrences(macro.name):
            call = source.call_at(at)
            if call and source.word_before(at.start) != "define":
                arguments = map(source.code_of, call.arguments)
                values = dict(zip(macro.parameters or (), arguments, strict=False))
                names.add("".join(words(" ".join(values.get(p, p) for p in parts))[: len(parts)]))
    return sorted(names)
