"""Adding the includes that a file's changes need, at a place where they are safe."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from porter import support
from porter.analysis.host_compilers import reaches_host_compiler
from porter.analysis.installed import support_home
from porter.analysis.pytorch import is_compiled_elsewhere
from porter.caches import per_project
from porter.languages import is_header, is_support_header, language_of_path
from porter.model import Change, Span, insertion
from porter.project.index import Project, is_standard_header
from porter.semantic.detection import DEVICE_WORDS
from porter.syntax.directives import Directive, Include
from porter.syntax.source import Source
from porter.unit import Unit

_ON_AMD = "defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)"
_NAMES_HIP = re.compile(r"hip|porter::")
_SCOPE_MACRO = re.compile(r"(?m)^[ \t]*([A-Z_][A-Z0-9_]+)[ \t]*(?:\([\w:, ]*\))?[ \t;]*\r?$")
_OPENS = re.compile(r"NAMESPACE_(?:BEGIN|OPEN|START)|(?:BEGIN|OPEN|START)_NAMESPACE")
_CLOSES = re.compile(r"NAMESPACE_(?:END|CLOSE)|(?:END|CLOSE)_NAMESPACE")


def include_changes(unit: Unit, changes: list[Change]) -> Iterator[Change]:
    uses: dict[str, list[Span]] = {}
    for change in changes:
        for need in change.needs:
            uses.setdefault(_written(unit, need), []).append(change.at)
    pieces = {need for change in changes for need in change.needs if support.is_piece(need)}
    order = sorted(uses, key=lambda name: (name != support.RUNTIME_HEADER, name[:1] != "<", name))
    for name in order:
        at = _region_start(unit, uses[name])
        if name == support.RUNTIME_HEADER:
            if unit.runtime_compiled or _starts_with_runtime(unit, at):
                continue
            if not _is_cuda_unit(unit) and _is_included(unit, name, uses[name]):
                continue
        elif _is_included(unit, name, uses[name]):
            continue
        elif unit.runtime_compiled and name == "<hip/hip_fp16.h>":
            continue  # hipRTC has halves built in
        else:
            at = _after_system_includes(unit, at)
        if name:
            text = f"#include {name}\n"
            if _would_burden_host(unit, name, at, changes):
                text = f"#if {_ON_AMD}\n{text}#endif\n"
        elif not (text := support.render_inline(pieces, unit.runtime_compiled, unit.source.names)):
            continue
        if at and unit.source.text[at - 1] != "\n":
            text = "\n" + text
        yield Change(Span(at, at), _reason(name), [insertion(at, text)])


def _would_burden_host(unit: Unit, name: str, at: int, changes: list[Change]) -> bool:
    """Whether the header may serve a build with no GPU toolkit, which the include would need."""
    source = unit.source
    if not is_header(unit.path) or is_standard_header(name[1:-1]) or any(source.branches_at(at)):
        return False
    if unit.path.endswith(".cl"):  # OpenCL's compiler reads it too.
        return True
    if not reaches_host_compiler(unit):
        return False
    for_hip = (c for c in changes if any(_NAMES_HIP.search(str(edit.text)) for edit in c.edits))
    places = [change.at for change in for_hip if not source.directive_at(change.at.start)]
    places += (use for word in DEVICE_WORDS & source.names for use in source.occurrences(word))
    places += (each.span for each in source.includes if unit.tables.header(each.header))
    return all(any(source.branches_at(place.start)) for place in places)


def _reason(name: str) -> str:
    if name == support.RUNTIME_HEADER:
        return "nvcc includes the runtime header by itself; hipcc does not."
    if name.startswith("<"):
        return f"The ported code needs {name}."
    return "The ported code uses support code for what HIP lacks."


def _written(unit: Unit, need: str) -> str:
    """A need as it stands after `#include`; empty for support code that is pasted in."""
    if not support.is_piece(need):
        return need
    if unit.embedded or is_compiled_elsewhere(unit):
        return ""
    home = support_home(unit)
    header = support.header_path(need.partition(":")[0], lambda at: unit.project.read(home + at))
    depth = unit.path.removeprefix(home).count("/")
    return f'"{"../" * depth}{posixpath.normpath(header)}"'


def _is_included(unit: Unit, name: str, uses: list[Span]) -> bool:
    source = unit.source
    first, all_uses = min(uses), _hull(uses)
    for include in source.includes:
        if include.span.end > first.start:
            break
        if name[1:-1] in (include.header, unit.project.ported_header(unit.path, include)):
            around = source.branches_at(include.span.start)
            if all(b.body.holds(all_uses) or b.condition == _ON_AMD for _, b in around):
                return True
    return False


def _hull(spans: list[Span]) -> Span:
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def _region_start(unit: Unit, uses: list[Span]) -> int:
    """The top of the file, or of the one branch that holds every use.

    Shared files keep their CUDA code under tests such as `#ifdef USE_CUDA`, and must still build
    where no GPU headers exist.
    """
    source = unit.source
    start = top_of(source)
    first = min(uses).start
    directive = source.directive_at(first)
    if _is_cuda_unit(unit) and not (directive and directive.name == "include"):
        return start
    all_uses = _hull(uses)
    for _, branch in source.branches_at(first):
        if branch.body.holds(all_uses) and _is_at_file_scope(unit, branch.body.start):
            start = branch.body.start
    return start


def _is_at_file_scope(unit: Unit, offset: int) -> bool:
    before = unit.source.code_without_directives[:offset].rstrip()
    depth = _depth(before)
    for name, count in Counter(_SCOPE_MACRO.findall(before)).items():
        macros = unit.files.macros(name)
        # Of a macro from outside the tree, only the name tells.
        guess = bool(_OPENS.search(name)) - bool(_CLOSES.search(name))
        depth += count * (
            max((_depth(macro.text) for macro in macros), key=abs, default=0) or guess
        )
    return not depth and before[-1:] in ("", ";", "}")


def _depth(code: str) -> int:
    return code.count("{") - code.count("}")


def top_of(source: Source) -> int:
    """The first line after the opening comment, the include guard and `#pragma once`."""
    at, guard = 0, source.include_guard
    for directive in source.directives:
        if source.skip_space(at) != directive.span.start:
            break
        rest = source.code_of(directive.rest).split()
        is_guard = guard and (
            directive == guard.directive
            or (directive.name == "define" and rest and rest[0] in guard.condition)
        )
        if not is_guard and (directive.name, rest) != ("pragma", ["once"]):
            break
        at = _next_line(source, directive)
    return _past_comments(source, at)


def _past_comments(source: Source, floor: int) -> int:
    """The line of the first code from `floor` on, or of the comment that belongs to that code."""
    first = source.skip_space(floor)
    lines = [floor]
    while (end := source.code.find("\n", lines[-1], first)) >= 0:
        lines.append(end + 1)
    if source.code.startswith("#", first) and not source.text[lines[-1] : first].strip():
        return lines[-1]
    after_blank = (b for a, b in pairwise(lines) if not source.text[a:b].strip())
    return max(after_blank, default=floor)


def _is_cuda_unit(unit: Unit) -> bool:
    return language_of_path(unit.path) == "cuda" and not is_header(unit.path)


def _leading_includes(unit: Unit, source: Source, start: int) -> Iterator[Include]:
    """The run of includes that begins at `start`, up to the first that may define user macros."""
    for include in source.includes:
        if include.span.start >= start:
            if source.skip_space(start) != include.span.start:
                return
            yield include
            if not _is_system(unit, source, include):
                return
            start = include.span.end


def _is_system(unit: Unit, source: Source, include: Include) -> bool:
    header = include.header
    known = unit.tables.header(header) or is_standard_header(header) or header.startswith("hip")
    return is_support_header(header) or bool(
        known and not unit.project.resolve(source.path, include)
    )


def _starts_with_runtime(unit: Unit, start: int) -> bool:
    """Whether the runtime header comes before all else that needs it or could break it."""
    known, passed = _headers_starting_with_runtime(unit.project), set()
    first = _first_include(unit, unit.source, start)
    while isinstance(first, str) and first not in known and first not in passed:
        passed.add(first)
        header = unit.project.source(first)
        first = _first_include(unit, header, top_of(header)) if header else False
    verdict = known.get(first, False) if isinstance(first, str) else first
    known.update(dict.fromkeys(passed, verdict))
    return verdict


@per_project
def _headers_starting_with_runtime(project: Project) -> dict[str, bool]:
    return {}


def _first_include(unit: Unit, source: Source, start: int) -> str | bool:
    """The project's header that comes before the runtime's; else whether that comes at all."""
    for include in _leading_includes(unit, source, start):
        if is_support_header(include.header):
            return True
        if own := unit.project.resolve(source.path, include):
            return own
        if f"<{unit.project.ported_header(source.path, include)}>" == support.RUNTIME_HEADER:
            return True
    return False


def _after_system_includes(unit: Unit, start: int) -> int:
    source = unit.source
    run = _leading_includes(unit, source, start)
    ends = [include.span.end + 1 for include in run if _is_system(unit, source, include)]
    return min(ends[-1], len(source.text)) if ends else start


def _next_line(source: Source, directive: Directive) -> int:
    return min(directive.span.end + 1, len(source.text))
