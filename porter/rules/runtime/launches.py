"""Kernel launches, written in the chosen style. Edits touch only punctuation."""

from collections.abc import Iterator

from porter.model import Change, Edit, FindingKind, Outcome, Span, insertion
from porter.rules import rule
from porter.syntax.launches import Launch
from porter.unit import Unit

UNCLOSED_LAUNCH = FindingKind(
    "unclosed-launch",
    "warning",
    "A `<<<` has no matching `>>>`, so the launch was left as it is.",
    "The launch is either malformed or split over macros or `#if` branches in a way that porter"
    " cannot follow.",
    "Check that it compiles. HIP takes `<<<...>>>` as long as the chevrons hold no spaces.",
    "kernel<<<blocks, threads(data);",
)
LAUNCH_KEPT = FindingKind(
    "launch-kept",
    "note",
    "With `--launch ggl`, a launch kept its chevrons.",
    "`hipLaunchKernelGGL` needs the kernel, each setting and the arguments as separate macro"
    " arguments. Here a macro hides some of them, or a directive stands among them.",
    "Nothing: hipcc compiles chevrons.",
    "#define ON_GRID(n) <<<blocks(n), 256>>>",
)


@rule()
def launches(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    for opener in source.launches.unclosed:
        yield UNCLOSED_LAUNCH.at(opener, "this `<<<` is never closed; check the launch by hand")
    for launch in source.launches.whole:
        for setting in launch.configuration[:2]:
            if source.code[setting.start] + source.code[setting.end - 1] == "{}":
                opening, closing = (Span(at, at + 1) for at in (setting.start, setting.end - 1))
                typed = [Edit(opening, "dim3("), Edit(closing, ")")]
                yield Change(setting, "clang takes no braced list in a launch.", typed).for_both()
        if unit.settings.launch == "ggl":
            if change := _as_macro_call(unit, launch):
                yield change
                continue
            yield LAUNCH_KEPT.at(launch.opener, "macros or directives hide part of this launch")
        chevrons = ((launch.opener, "<<<"), (launch.closer, ">>>"))
        edits = [
            Edit(at, text + _comments(unit, at)) for at, text in chevrons if at.end - at.start > 3
        ]
        if edits:
            reason = "clang does not accept spaces in launch chevrons."
            yield Change(launch.opener, reason, edits).for_both()


def _as_macro_call(unit: Unit, launch: Launch) -> Change | None:
    source = unit.source
    kernel, opener, configuration, closer, arguments = launch
    if not kernel or not arguments or not 2 <= len(configuration) <= 4:
        return None
    inside = source.code_of(Span(opener.end, closer.start))
    lines = (line.lstrip() for line in source.code_of(launch.span).split("\n"))
    if any(line[:1] == "#" and line[:2] != "##" for line in lines) or "__VA_ARGS__" in inside:
        return None
    if any(_macro_hides_comma(unit, setting) for setting in (kernel, *configuration)):
        return None
    # A macro's parameter may stand for `kernel<a, b>`, and HIP_KERNEL_NAME does not survive that.
    macro = source.macro_at(kernel.start)
    from_parameter = macro and source.code_of(kernel) in (*(macro.parameters or ()), "__VA_ARGS__")
    head, tail = (
        ("(", ")") if from_parameter or _has_bare_comma(source.code_of(kernel)) else ("", "")
    )
    # The macro is a statement, so where an expression is needed it goes in a lambda.
    in_expression = (
        source.follows(kernel.start, "(", ",", "?") or source.word_before(kernel.start) == "return"
    )
    edits = [
        insertion(kernel.start, f"{'[&] { ' * in_expression}hipLaunchKernelGGL({head}"),
        _joint(unit, Span(kernel.end, configuration[0].start), f"{tail}, "),
    ]
    for setting in configuration:
        if _has_bare_comma(source.code_of(setting)) and source.code[setting.start] != "{":
            edits += [insertion(setting.start, "("), insertion(setting.end, ")")]
    defaults = ", 0" * (4 - len(configuration))
    comma = ", " if source.code_of(arguments).strip() else ""
    edits.append(_joint(unit, Span(configuration[-1].end, arguments.start), defaults + comma))
    if in_expression:
        edits.append(insertion(arguments.end + 1, "; }()"))
    return Change(opener, "The launch is written with hipLaunchKernelGGL.", edits)


def _joint(unit: Unit, span: Span, text: str) -> Edit:
    """Replaces the punctuation in `span`, keeping its comments and line breaks."""
    kept = _comments(unit, span)
    if not kept and unit.source.text[span.end : span.end + 1].isspace():
        return Edit(span, text.rstrip())
    return Edit(span, text.rstrip() + kept if kept[:1].isspace() else text + kept)


def _comments(unit: Unit, span: Span) -> str:
    pairs = zip(unit.source.text_of(span), unit.source.code_of(span), strict=True)
    rest = "".join(char for char, code in pairs if code.isspace())
    return rest if rest.strip(" \t") else ""


def _has_bare_comma(code: str) -> bool:
    depth = 0
    for char in code if "," in code else "":
        depth += (char == "(") - (char == ")")
        if char == "," and not depth:
            return True
    return False


def _macro_hides_comma(unit: Unit, setting: Span) -> bool:
    code = unit.source.code_of(setting)
    return not _has_bare_comma(code) and _has_bare_comma(unit.semantic.expand(setting))
