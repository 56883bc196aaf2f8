"""Choosing the architecture and toolkit that a program's guards are answered as.

Guards depend on each other in ways that no reading shows (one lays out a tile, another reads it),
so all the files that are compiled together get one answer. A single chain departs from it only
where that answer would stop the build or leave the program without a function.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from porter.analysis.guards.conditions import Conditions
from porter.analysis.guards.obstacles import Obstacles, functions_by_name
from porter.analysis.guards.profiles import AXES, Axis, Profile, guards, preferred
from porter.caches import per_project
from porter.model import Span
from porter.project.index import Project
from porter.project.visible import VisibleFiles
from porter.syntax.directives import Branch, Conditional
from porter.syntax.source import Source

_MOST_FILES = 200


class Answer(NamedTuple):
    """The profiles by which one chain is read in HIP's device pass and in its host pass."""

    device: Profile
    host: Profile

    @classmethod
    def of(cls, profile: Profile) -> "Answer":
        return cls(profile, profile.in_pass("host"))


class Chain:
    def __init__(self, branches: Conditional, obstacles: Obstacles) -> None:
        self.branches, self.obstacles = branches, obstacles
        self.conditions, self.source = obstacles.conditions, obstacles.source
        self.span = Span(branches[0].directive.span.start, branches[-1].body.end)
        self.roots = self.conditions.roots(" ".join(branch.condition for branch in branches))
        self.answer = Answer.of(preferred())
        self.parent: tuple[Chain, Branch] | None = None
        self._taken: dict[Profile, list[Branch | None]] = {}
        self._gaps: dict[Branch | None, bool] = {}

    def taken(self, profile: Profile) -> list[Branch | None]:
        if profile not in self._taken:
            self._taken[profile] = self.conditions.possible(self.branches, profile)
        return self._taken[profile]

    def varies(self, axis: Axis, around: Profile) -> bool:
        first, *others = around.along(axis)
        return any(self.taken(other) != self.taken(first) for other in others)

    def obstacle(self, profile: Profile) -> str:
        return next(filter(None, map(self.obstacles.in_branch, self.taken(profile))), "")

    def has_gap(self, profile: Profile) -> bool:
        """Whether the chain would stop the build, clash with HIP or empty a function."""
        return all(map(self._is_gap, self.taken(profile)))

    def _is_gap(self, branch: Branch | None) -> bool:
        if branch not in self._gaps:
            obstacles = self.obstacles
            self._gaps[branch] = bool(
                obstacles.refuses(branch)
                or (obstacles.is_polyfill(branch) and branch not in self.taken(preferred()))
                or obstacles.empties(self.branches, branch)
            )
        return self._gaps[branch]

    def cost(self, profile: Profile) -> int:
        """An error that names its cause is better than a gap, which may compile."""
        return 2 if self.has_gap(profile) else int(bool(self.obstacle(profile)))

    def live(self) -> list[Branch]:
        if self.parent and self.parent[1] not in self.parent[0].live():
            return []
        profiles = [*self.answer]
        is_nvcc_only = self.source.path.lower().endswith((".cu", ".cuh"))
        if not is_nvcc_only and any(guards()[root].defined == "nvcc" for root in self.roots):
            profiles.append(self.answer.host.in_pass("c++"))
        return [b for b in self.branches if any(b in self.taken(p) for p in profiles)]

    def is_live(self, at: Span) -> bool:
        return any(branch.body.holds(at) for branch in self.live())

    def is_reached(self, profile: Profile) -> bool:
        if not self.parent:
            return True
        outer, branch = self.parent
        return branch in outer.taken(profile) and outer.is_reached(profile)


class Plan:
    """`base` answers every guard that has no reason to depart from it."""

    def __init__(self, scopes: list[VisibleFiles]) -> None:
        self.conditions = {files.source.path: Conditions(files) for files in scopes}
        self.chains = {path: _chains(conditions) for path, conditions in self.conditions.items()}
        self._all = [chain for chains in self.chains.values() for chain in chains]
        self.base = preferred()
        for axis in AXES:
            self.base = self._best_along(axis)
        for chain in self._all:
            chain.answer = Answer.of(self.base)
        for chain in self._all:
            self._close_gap(chain)
        for chain in self._all:
            self._keep_definitions(chain)
            self._settle_host_pass(chain)

    def _best_along(self, axis: Axis) -> Profile:
        profiles = self.base.along(axis)
        if not any(chain.obstacle(self.base) for chain in self._all):
            return self.base
        voters = [
            chain
            for chain in self._all
            if any(chain.cost(p) == 0 or not chain.is_reached(p) for p in profiles)
        ]

        def total(profile: Profile) -> tuple[int, int]:
            costs = [chain.cost(profile) for chain in voters if chain.is_reached(profile)]
            return costs.count(1), costs.count(2)

        return min(profiles, key=total)

    def _alternatives(self) -> list[Profile]:
        return [profile for axis in reversed(AXES) for profile in self.base.along(axis)] + [
            preferred()
        ]

    def _close_gap(self, chain: Chain) -> None:
        if chain.has_gap(self.base) and not self._is_unused_helper(chain):
            best = min(self._alternatives(), key=chain.cost)
            if not chain.has_gap(best):
                chain.answer = Answer.of(best)
        if chain.obstacle(chain.answer.device) and chain.source.function_at(chain.span.start):
            # `#ifdef __CUDA_ARCH__` often has plain C++ on its other side.
            plain = self.base.in_pass("c++")
            if all(map(chain.obstacles.is_portable, chain.taken(plain))) and not chain.cost(plain):
                chain.answer = Answer(plain, plain)

    def _is_unused_helper(self, chain: Chain) -> bool:
        """Whether the chain is in a function that only dead branches call."""
        function = chain.source.function_at(chain.span.start)
        uses = [live for _, live in self._uses(function.name)] if function else []
        return bool(uses) and not any(uses)

    def _uses(self, name: str) -> Iterator[tuple[bool, bool]]:
        """For each use of a function or macro: whether a guard holds it, and whether it is live."""
        for path, conditions in self.conditions.items():
            source = conditions.source
            for at in source.occurrences(name):
                if _is_use(source, name, at):
                    around = self._innermost(path, at)
                    yield bool(around), not around or around.is_live(at)

    def _innermost(self, path: str, at: Span) -> Chain | None:
        chains = self.chains[path]
        after = bisect_right(chains, at.start, key=lambda chain: chain.span.start)
        chain = chains[after - 1] if after else None
        while chain and not chain.span.holds(at):
            chain = chain.parent[0] if chain.parent else None
        return chain

    def _defined(self, chain: Chain, profile: Profile) -> set[str]:
        return {name for b in chain.taken(profile) for name in chain.obstacles.defined_in(b)}

    def _keep_definitions(self, chain: Chain) -> None:
        """Takes the branch that defines what live code uses and nothing else supplies."""
        names = {name for branch in chain.branches for name in chain.obstacles.defined_in(branch)}
        wanted = {
            name
            for name in names - self._defined(chain, chain.answer.device)
            if not chain.obstacles.is_supplied(name)
            and any(live for _, live in self._uses(name))
            and not self._is_defined_elsewhere(name, chain)
        }
        fitting = (p for p in self._alternatives() if wanted <= self._defined(chain, p))
        if wanted and (best := min(fitting, key=chain.cost, default=None)):
            chain.answer = Answer.of(best)

    def _is_defined_elsewhere(self, name: str, chain: Chain) -> bool:
        for path, conditions in self.conditions.items():
            for at in _definitions(conditions.source, name):
                around = self._innermost(path, at)
                is_inside = path == chain.source.path and chain.span.holds(at)
                if not is_inside and (not around or around.is_live(at)):
                    return True
        return False

    def _settle_host_pass(self, chain: Chain) -> None:
        """clang compiles device code in the host pass too, so that side must also build."""
        device, host = chain.answer
        if chain.taken(device) == chain.taken(host) or not chain.varies("arch", device):
            return
        obstacles = chain.obstacles
        absent = self._defined(chain, device) - self._defined(chain, host)
        if (
            chain.obstacle(host)
            or any(obstacles.refuses(b) or obstacles.is_polyfill(b) for b in chain.taken(host))
            or any(not guarded for name in absent for guarded, _ in self._uses(name))
        ):
            chain.answer = Answer(device, device)


def _definitions(source: Source, name: str) -> list[Span]:
    if name not in source.names:
        return []
    macros = [Span(m.name_at, m.name_at + len(name)) for m in source.macros.get(name, [])]
    return macros + [function.name_span for function in functions_by_name(source).get(name, [])]


def _is_use(source: Source, name: str, at: Span) -> bool:
    directive = source.directive_at(at.start)
    if directive and directive.name != "define":
        return False
    function = source.function_at(at.start)
    return at not in _definitions(source, name) and not (function and function.name_span == at)


def _chains(conditions: Conditions) -> list[Chain]:
    obstacles = Obstacles(conditions)
    chains = [Chain(branches, obstacles) for branches in conditions.chains]
    around: list[Chain] = []
    for chain in chains:
        while around and not around[-1].span.holds(chain.span):
            around.pop()
        if around:
            holders = (b for b in around[-1].branches if b.body.start <= chain.span.start)
            chain.parent = around[-1], [*holders][-1]
        around.append(chain)
    return chains


def has_guards(source: Source) -> bool:
    return not source.names.isdisjoint(guards())


def plan_for(files: VisibleFiles) -> Plan:
    """The plan of the files that are compiled with this one, or with a guard that it sees."""
    project, first = files.project, files.source
    scopes = {first.path: files}
    pending = [files] if _may_choose(files) else []
    for current in pending:
        for source in (*current.visible, *current.context):
            if source.path not in scopes and len(scopes) < _MOST_FILES:
                scopes[source.path] = VisibleFiles(source, project)
                if _has_choices(source):
                    pending.append(scopes[source.path])
    return _plan_of(project, tuple(sorted(scopes)))


@per_project
def _plan_of(project: Project, paths: tuple[str, ...]) -> Plan:
    return Plan([VisibleFiles(source, project) for source in map(project.source, paths) if source])


def _may_choose(files: VisibleFiles) -> bool:
    """Other files matter only to guards that have a value."""
    roots = files.source.names.intersection(guards())
    conditions = Conditions(files)
    roots = roots.union(*(conditions.roots(b.condition) for c in conditions.chains for b in c))
    return any(guards()[root].value for root in roots)


def _has_choices(source: Source) -> bool:
    """Whether the file does more with a guard macro than ask if it is defined."""
    return any(
        source.word_before(at.start - source.follows(at.start, "("))
        not in ("defined", "ifdef", "ifndef")
        for name in source.names.intersection(guards())
        for at in source.occurrences(name)
    )
