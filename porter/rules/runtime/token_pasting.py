"""Toolkit names that a macro puts together, which no table can see."""

import re
from collections.abc import Iterator

from porter.model import FindingKind, Outcome, Span, replace
from porter.rules import Stage, rule
from porter.rules.rows import alias_of
from porter.syntax.directives import Macro
from porter.syntax.masking import words
from porter.syntax.operands import call_around
from porter.syntax.source import Source
from porter.unit import Unit

TOKEN_PASTING = FindingKind(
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
_PREFIXES = [
    spelling
    for prefix in "cu cuda cublas cufft curand cusparse cusolver cusolverDn cudnn nvrtc".split()
    for spelling in (prefix, prefix.upper(), f"{prefix.upper()}_")
]
_MOST_USES = 200


@rule(stage=Stage.CONTEXT)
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
            if not is_toolkit or (names and all(map(unit.semantic.declarations, names))):
                continue
            prefixes = {
                row.hip.removesuffix(name[len(prefix) :])
                if row and row.status == "same" and row.hip.endswith(name[len(prefix) :])
                else None
                for name, row in zip(names, rows, strict=True)
            }
            if len(prefixes) == 1 and (hip := prefixes.pop()):
                needs = [need for row in rows if row for need in row.needs]
                reason = f"Each name built from {prefix} starts with {hip} in HIP."
                yield replace(at, hip, reason, needs).unless(*map(alias_of, filter(None, rows)))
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


@rule(*_PREFIXES, stage=Stage.CONTEXT)
def pasted_arguments(unit: Unit) -> Iterator[Outcome]:
    """A prefix that reaches `##` as an argument, as in `JOIN(cuda, Malloc)`, or through a macro."""
    source, files = unit.source, unit.files
    for prefix in sorted(source.names.intersection(_PREFIXES)):
        for at in source.occurrences(prefix)[:_MOST_USES]:
            macro = source.macro_at(at.start)
            if macro and macro.text.strip() == prefix:
                uses = [
                    (s, u) for s in files.mentioning(macro.name) for u in s.occurrences(macro.name)
                ]
            else:
                uses = [(source, at)]
            names = (name for home, use in uses[:_MOST_USES] for name in _joined(unit, home, use))
            if name := next((name for name in names if name.startswith(prefix)), None):
                yield TOKEN_PASTING.at(
                    at,
                    f"a macro builds `{name}` from this `{prefix}`, so porter cannot rename it;"
                    " write the name out, or change the prefix by hand",
                    "error",
                )


def _joined(unit: Unit, source: Source, use: Span) -> list[str]:
    """The toolkit names that appear when the macro call with this argument is expanded."""
    if not source.follows(use.start, "(", ",") or not source.precedes(use.end, ",", ")"):
        return []
    call = call_around(source, use.start)
    if not call or not unit.files.macros(source.code_of(call.name)):
        return []
    written = source.code_of(call.span)
    built = set(words(unit.semantic.macros.expand(written, source, use.start))) - set(
        words(written)
    )
    rows = (
        (word, unit.tables.name(word) or unit.tables.unsupported(word)) for word in sorted(built)
    )
    return [
        word for word, row in rows if row and row.hip != word and not unit.files.mentioning(word)
    ]


def _built_names(unit: Unit, macro: Macro, parts: list[str]) -> list[str]:
    names = set()
    for source in unit.files.mentioning(macro.name):
        for at in source.occurrences(macro.name):
            call = source.call_at(at)
            if call and source.word_before(at.start) != "define":
                arguments = map(source.code_of, call.arguments)
                values = dict(zip(macro.parameters or (), arguments, strict=False))
                names.add("".join(words(" ".join(values.get(p, p) for p in parts))[: len(parts)]))
    return sorted(names)
