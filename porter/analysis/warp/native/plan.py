"""Which functions are widened. Those that call each other change together or not at all."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from porter.analysis.warp.native.any_block import for_any_block
from porter.analysis.warp.native.frames import Visit
from porter.analysis.warp.native.launches import FLAT, KernelLaunch, UnknownShape, launches_of
from porter.analysis.warp.native.program import Definition, Program
from porter.analysis.warp.native.reductions import SHUFFLES
from porter.analysis.warp.native.regroup import Regroup
from porter.analysis.warp.native.stretch import Stretch
from porter.analysis.warp.native.values import Refusal
from porter.analysis.warp.platforms import wavefront_setting
from porter.caches import per_project
from porter.model import Edit, Span, insertion
from porter.project.index import Project
from porter.settings import Settings
from porter.syntax.outline import Function
from porter.syntax.source import Source
from porter.unit import Unit


class Proof(NamedTuple):
    """`blocks` are the launches whose blocks must grow with the wavefront.

    With an `unknown` launch, the proof is for blocks of one dimension only.
    """

    visits: dict[Definition, set[Visit]]
    blocks: list[KernelLaunch]
    unknown: UnknownShape | None = None
    most_threads: int | None = None


class Widening(NamedTuple):
    functions: dict[Definition, frozenset[Edit]]
    blocks: list[KernelLaunch]


class Planner:
    def __init__(self, project: Project, settings: Settings) -> None:
        self.program = Program(project, settings)
        self._proofs: dict[Definition, Proof | Refusal] = {}
        self._verdicts: dict[Definition, Widening | Refusal] = {}

    def verdict(self, kernel: Definition) -> Widening | Refusal:
        if kernel not in self._verdicts:
            try:
                self._verdicts[kernel] = self._widen_together(kernel)
            except Refusal as refusal:
                self._verdicts[kernel] = refusal
            except RecursionError:
                self._verdicts[kernel] = Refusal("its code nests too deeply to follow")
        return self._verdicts[kernel]

    def kernels_reaching(self, start: Definition) -> list[Definition]:
        found, seen = [start], {start}
        for definition in found:
            if not self.program.is_kernel(definition):
                callers = [c for c in dict.fromkeys(self._callers(definition)) if c not in seen]
                seen.update(callers)
                found += callers
        return [definition for definition in found if self.program.is_kernel(definition)]

    def _callers(self, definition: Definition) -> Iterator[Definition]:
        for path, at in self.program.mentions(definition):
            unit = self.program.unit(path)
            caller = unit.source.function_at(at.start)
            if caller and caller.body and unit.semantic.space(caller) != "host":
                yield Definition(path, caller)

    def _proof(self, kernel: Definition) -> Proof:
        if kernel not in self._proofs:
            try:
                self._proofs[kernel] = self._prove(kernel)
            except Refusal as refusal:
                self._proofs[kernel] = refusal
        proof = self._proofs[kernel]
        if isinstance(proof, Refusal):
            raise proof
        return proof

    def _prove(self, kernel: Definition) -> Proof:
        """Tries each kind of widening, and reports the one that got further."""
        program, name = self.program, kernel.function.name
        if SHUFFLES.isdisjoint(program.reachable_words(kernel)):
            raise Refusal(
                f"`{name}` has no reduction over a whole warp, which is what porter widens"
            )
        try:
            launches, unknown = launches_of(program, kernel), None
        except UnknownShape as refusal:
            launches, unknown = [], refusal
        failures = []
        for kind in (Regroup, Stretch):
            visits: dict[Definition, set[Visit]] = {}
            most_threads = None
            try:
                for shape in dict.fromkeys(launch.shape for launch in launches) or [FLAT]:
                    walker = kind(program, shape)
                    walker.prove(kernel)
                    most_threads = most_threads or walker.most_threads
                    for definition, found in walker.visits.items():
                        visits.setdefault(definition, set()).update(found)
            except Refusal as refusal:
                cause = unknown if unknown and walker.met_its_pattern else refusal
                failures.append(((walker.met_its_pattern, walker.steps), cause))
                continue
            if kind is Regroup:
                return Proof(visits, [], unknown, most_threads)
            head = Span(kernel.function.span.start, kernel.function.name_span.start)
            code = program.unit(kernel.path).source.code_of(head)
            if "__launch_bounds__" in program.expanded_words(kernel.path, code):
                raise Refusal(f"the `__launch_bounds__` of `{name}` forbid larger blocks")
            return Proof(visits, launches)
        raise max(failures, key=lambda failure: failure[0])[1]

    def _widen_together(self, kernel: Definition) -> Widening:
        kernels, visits, blocks = [kernel], dict[Definition, set[Visit]](), []
        for member in kernels:
            try:
                proof = self._proof(member)
            except Refusal as refusal:
                shared = f"it shares code with `{member.function.name}`, where {refusal}"
                raise (refusal if member == kernel else Refusal(shared)) from None
            blocks += proof.blocks
            for definition, found in proof.visits.items():
                visits.setdefault(definition, set()).update(found)
                if any(visit.edits for visit in found):
                    kernels += [k for k in self.kernels_reaching(definition) if k not in kernels]
        changed = [
            definition for definition, found in visits.items() if any(v.edits for v in found)
        ]
        for definition in changed:
            changed += [c for c in self._checked_callers(definition, visits) if c not in changed]
        functions = {definition: min(visits[definition]).edits for definition in changed}
        proofs = [self._proof(member) for member in kernels]
        limit = min(filter(None, (proof.most_threads for proof in proofs)), default=None)
        if limit or any(proof.unknown for proof in proofs):
            if blocks:
                raise Refusal(
                    "of the kernels that share its code, some need larger blocks and some have"
                    " blocks that are known only at run time"
                )
            for definition, edits in functions.items():
                functions[definition] = frozenset(for_any_block(edit, limit) for edit in edits)
        for definition, edits in functions.items():
            self._check_editable(definition.path, [edit.span for edit in edits])
        for launch in blocks:
            self._check_editable(launch.path, [launch.block])
        return Widening(functions, blocks)

    def _checked_callers(
        self, definition: Definition, visits: dict[Definition, set[Visit]]
    ) -> list[Definition]:
        """The callers of a function that changes, if every use of it is part of a proof."""
        name, callers = definition.function.name, []
        if len(visits[definition]) > 1:
            raise Refusal(f"the uses of `{name}` would each need it changed in another way")
        for path, at in (
            [] if self.program.is_kernel(definition) else self.program.mentions(definition)
        ):
            function = self.program.unit(path).source.function_at(at.start)
            caller = function and Definition(path, function)
            if not caller or caller not in visits or not all(at in v.calls for v in visits[caller]):
                where = self.program.place(path, at.start)
                raise Refusal(f"{where} uses `{name}` outside any kernel that porter can follow")
            callers.append(caller)
        return list(dict.fromkeys(callers))

    def _check_editable(self, path: str, spans: list[Span]) -> None:
        unit = self.program.unit(path)
        if spans and (path not in self.program.project.ported or unit.language != "cuda"):
            raise Refusal(f"{path} would have to change too, and is not being ported")
        if wavefront_setting(unit):
            raise Refusal(f"{path} already follows the wavefront in its own way")
        for span in spans:
            if unit.is_frozen(span.start):
                where = self.program.place(path, span.start)
                raise Refusal(
                    f"{where} would have to change too, and porter leaves that code alone"
                )


@per_project
def _planner(project: Project, settings: Settings) -> Planner:
    return Planner(project, settings)


def _widened_from(source: Source, planner: Planner) -> set[str]:
    """The functions that the widenings of the file's kernels change."""
    defined = (Definition(source.path, each) for each in source.outline.functions if each.body)
    verdicts = map(planner.verdict, filter(planner.program.is_kernel, defined))
    widenings = (verdict for verdict in verdicts if isinstance(verdict, Widening))
    return {_key(definition) for widening in widenings for definition in widening.functions}


def _key(definition: Definition) -> str:
    return f"{definition.path}:{definition.function.span.start}"


class FilePlan:
    """One file's part in the widenings."""

    def __init__(self, unit: Unit) -> None:
        self.unit, self.planner = unit, _planner(unit.project, unit.settings)

    def may_change(self, function: Function) -> bool:
        """Whether a kernel in sight widens it: few do, and finding its callers is slow."""
        definition = Definition(self.unit.path, function)
        users = self.planner.program.possible_users(definition)
        return bool(users.listed({_key(definition)}, _widened_from, self.planner))

    def of(self, function: Function) -> frozenset[Edit] | Refusal:
        """The function's edits if it is widened, or else what stopped it."""
        definition = Definition(self.unit.path, function)
        try:
            verdicts = map(self.planner.verdict, self.planner.kernels_reaching(definition))
        except Refusal as refusal:
            return refusal
        found = Refusal("no kernel in the tree reaches it through a reduction")
        for verdict in verdicts:
            if isinstance(verdict, Refusal):
                found = verdict
            elif definition in verdict.functions:
                return verdict.functions[definition]
        return found

    @cached_property
    def blocks(self) -> list[Span]:
        """The blocks of this file's launches that must grow."""
        source, program = self.unit.source, self.planner.program
        written = (
            source.code_of(launch.kernel) for launch in source.launches.whole if launch.kernel
        )
        names = {re.split(r"\W", text.partition("<")[0].strip("() "))[-1] for text in written}
        found = set()
        for name in sorted(names):
            with suppress(Refusal):
                kernels = program.definitions(source.path, name) or program.definitions_anywhere(
                    name
                )
                for verdict in map(self.planner.verdict, filter(program.is_kernel, kernels)):
                    launches = [] if isinstance(verdict, Refusal) else verdict.blocks
                    found |= {launch.block for launch in launches if launch.path == source.path}
        return sorted(found)


def grown_block(block: Span) -> list[Edit]:
    return [insertion(block.start, "porter::widened_block("), insertion(block.end, ")")]
