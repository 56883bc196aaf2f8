"""Writing a guard's answer in terms that HIP defines."""

import re
from collections.abc import Iterator

from porter.analysis.guards.chains import Answer
from porter.analysis.guards.conditions import Conditions
from porter.analysis.guards.profiles import DEVICE_PASS, Pass, Profile, guards, value_of
from porter.model import Edit, Span
from porter.syntax.conditions import DEFINED
from porter.syntax.directives import Branch

_WORD = re.compile(r"[A-Za-z_]\w*")
_LOGIC = re.compile(r"&&|\|\||[()?]")
_MOST_DEPTH = 20
# For each, the kind of guard macro that is the first to be missing there.
_OTHER_BUILDS: dict[Pass, str] = {"c++": "nvcc", "none": "header"}


class Rewriter:
    """Rewrites conditions by `answer`. The project's macros keep the meaning that `base` gives."""

    def __init__(self, conditions: Conditions, answer: Answer, base: Profile) -> None:
        self.conditions, self.source, self.answer = conditions, conditions.source, answer
        self.departs = answer != Answer.of(base)

    def branch(self, branch: Branch) -> Iterator[Edit]:
        name, whole, rest = branch.directive
        if not self._must_change(branch.condition):
            return
        if not name.endswith("def"):
            touches_name = self.source.code[rest.start - 1].isalpha()  # as in `#if(`
            for span, new in self._expression(rest, 0):
                yield Edit(span, f" {new}" if touches_name and span.start == rest.start else new)
        elif self._twins_suffice(branch.condition):
            yield from self.names(rest)
        elif text := self._constant(branch.condition):
            start = self.source.code.index(name, whole.start)
            yield Edit(Span(start, rest.end), f"{'elif' if name[0] == 'e' else 'if'} {text}")

    def _must_change(self, code: str) -> bool:
        names = _WORD.findall(code)
        roots = self.conditions.roots(code) if self.departs else filter(self._is_guard, names)
        return any(guards()[name].twin for name in roots)

    def _is_guard(self, name: str) -> bool:
        return self.conditions.is_guard(name)

    def _twins_suffice(self, code: str) -> bool:
        """Whether the code only asks what is defined, and HIP's macros answer that rightly."""
        as_in_cuda = [profile.compiler_pass for profile in self.answer] == ["device", "host"]
        if self.departs and (not as_in_cuda or self._is_indirect(code)):
            return False
        return not any(map(self._is_guard, _WORD.findall(DEFINED.sub("", code))))

    def _is_indirect(self, code: str) -> bool:
        return any(self.conditions.roots(w) and not self._is_guard(w) for w in _WORD.findall(code))

    def _expression(self, span: Span, depth: int) -> Iterator[Edit]:
        span = self.source.brackets.trim(span)
        code = self.source.code_of(span)
        if not self._must_change(code):
            return
        if self._twins_suffice(code):
            yield from self.names(span)
            return
        parts = self._operands(span) if depth < _MOST_DEPTH else []
        text = self._constant(code)
        if text and all(self._must_change(self.source.code_of(part)) for part in self._terms(span)):
            yield Edit(span, text)
        elif parts:
            for part in parts:
                yield from self._expression(part, depth + 1)
        else:
            yield from self.names(span)

    def _terms(self, span: Span) -> Iterator[Span]:
        at = span.start
        for match in re.finditer(r"&&|\|\|", self.source.code_of(span)):
            yield Span(at, span.start + match.start())
            at = span.start + match.end()
        yield Span(at, span.end)

    def _operands(self, span: Span) -> list[Span]:
        """The operands of the outermost `&&`, `||` or `!`, or the inside of outer brackets."""
        code, parts, start, depth = self.source.code, [], span.start, 0
        for match in _LOGIC.finditer(code, *span):
            depth += {"(": 1, ")": -1}.get(match[0], 0)
            if depth == 0 and match[0] == "?":
                return []
            if depth == 0 and match[0] != ")":
                parts.append(Span(start, match.start()))
                start = match.end()
        if parts:
            return [*parts, Span(start, span.end)]
        inside = self.source.parenthesised(span.start + (code[span.start] == "!"))
        return [inside] if inside and inside.end + 1 == span.end else []

    def _constant(self, code: str) -> str:
        """What stands for a test whose value is known in both passes; else empty."""
        values = [self.conditions.under(profile).value(code) for profile in self.answer]
        if None in values:
            return ""
        device, host = map(bool, values)
        text = str(int(device))
        if device != host:
            text = f"{'' if device else '!'}defined({DEVICE_PASS})"
        elif twin := self._twin_for_other_builds(code, device):
            text = f"{'' if device else '!'}defined({twin})"
        return f"{text} /* was {' '.join(code.split())} */"

    def _twin_for_other_builds(self, code: str, value: bool) -> str:
        """A shared file must keep its answer in builds with no GPU compiler or toolkit."""
        if self.source.path.lower().endswith((".cu", ".cuh")):
            return ""
        rows = [guards()[name] for name in sorted(self.conditions.roots(code))]
        for compiler_pass, defined in _OTHER_BUILDS.items():
            other = self.conditions.under(self.answer.host.in_pass(compiler_pass)).value(code)
            if other is not None and bool(other) != value:
                return next((row.twin for row in rows if row.defined == defined), "")
        return ""

    def names(self, span: Span) -> Iterator[Edit]:
        """Replaces each guard macro on its own, by its twin or by its value."""
        for match in _WORD.finditer(self.source.code, *span):
            if self._is_guard(match[0]) and guards()[match[0]].twin:
                yield Edit(Span(*match.span()), self.name(match[0], Span(*match.span())))

    def name(self, name: str, at: Span) -> str:
        source, guard = self.source, guards()[name]
        before = source.skip_space_back(at.start)
        asked = source.word_before(before - source.code.endswith("(", 0, before))
        if asked in ("defined", "define", "undef") or asked.endswith(("ifdef", "ifndef")):
            return guard.twin
        device, host = (value_of(name, profile) or 0 for profile in self.answer)
        if device != host and source.directive_at(at.start):
            return f"({DEVICE_PASS} * {device} /* was {name} */)"
        return f"{device} /* was {name} */"
