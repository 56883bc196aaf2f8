"""The guards of one file: what each takes for an architecture or toolkit, and at what cost."""

from bisect import bisect_right
from typing import NamedTuple

from porter.analysis.guards.conditions import conditions_of
from porter.analysis.guards.obstacles import Obstacles, obstacles_of
from porter.analysis.guards.profiles import Axis, Profile, as_seen_by, guards, preferred
from porter.caches import per_project
from porter.model import Span
from porter.project.index import Project
from porter.syntax.directives import Branch, Conditional
from porter.syntax.source import Source


class Answer(NamedTuple):
    """The profiles by which one chain is read in HIP's device pass and in its host pass."""

    device: Profile
    host: Profile

    @classmethod
    def of(cls, profile: Profile) -> "Answer":
        return cls(profile, profile.in_pass("host"))


class Chain:
    """An `#if` and its alternatives. Nothing here rests on which program the file is part of."""

    def __init__(self, branches: Conditional, obstacles: Obstacles) -> None:
        self.branches, self.obstacles = branches, obstacles
        self.conditions, self.source = obstacles.conditions, obstacles.source
        self.span = Span(branches[0].directive.span.start, branches[-1].body.end)
        self.roots = self.conditions.roots(" ".join(branch.condition for branch in branches))
        self.parent: tuple[Chain, Branch] | None = None
        self._taken: dict[Profile, list[Branch | None]] = {}
        self._costs: dict[Profile, int] = {}
        self._gaps: dict[Branch | None, bool] = {}

    def precedes(self, other: "Chain") -> bool:
        return (self.source.path, self.span.start) < (other.source.path, other.span.start)

    def branch_at(self, offset: int) -> Branch:
        """The last that starts at or before `offset`, or else the first."""
        after = bisect_right(self.branches, offset, key=lambda branch: branch.body.start)
        return self.branches[max(after - 1, 0)]

    def taken(self, profile: Profile) -> list[Branch | None]:
        profile = as_seen_by(self.roots, profile)
        if profile not in self._taken:
            self._taken[profile] = self.conditions.under(profile).possible(self.branches)
        return self._taken[profile]

    def compiled(self, answer: Answer) -> set[Branch | None]:
        """The branches that some compiler takes, given that it reaches the chain."""
        profiles = [*answer]
        is_nvcc_only = self.source.path.lower().endswith((".cu", ".cuh"))
        if not is_nvcc_only and any(guards()[root].defined == "nvcc" for root in self.roots):
            profiles.append(answer.host.in_pass("c++"))
        return {branch for profile in profiles for branch in self.taken(profile)}

    def defined(self, profile: Profile) -> set[str]:
        """The functions and macros of the branches that are taken."""
        return {name for b in self.taken(profile) for name in self.obstacles.defined_in(b)}

    def varies(self, axis: Axis, around: Profile) -> bool:
        first, *others = map(self.taken, around.along(axis))
        return any(other != first for other in others)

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
        profile = as_seen_by(self.roots, profile)
        if profile not in self._costs:
            self._costs[profile] = 2 if self.has_gap(profile) else int(bool(self.obstacle(profile)))
        return self._costs[profile]

    def is_reached(self, profile: Profile) -> bool:
        if not self.parent:
            return True
        outer, branch = self.parent
        return branch in outer.taken(profile) and outer.is_reached(profile)


def chains_in(source: Source, project: Project) -> list[Chain]:
    """Outer before inner."""
    return _chains(project, source.path) if source.conditionals else []


@per_project
def _chains(project: Project, path: str) -> list[Chain]:
    conditionals = conditions_of(project, path).chains
    chains = [Chain(branches, obstacles_of(project, path)) for branches in conditionals]
    around: list[Chain] = []
    for chain in chains:
        while around and not around[-1].span.holds(chain.span):
            around.pop()
        if around:
            chain.parent = around[-1], around[-1].branch_at(chain.span.start)
        around.append(chain)
    return chains


def innermost(chains: list[Chain], at: Span) -> Chain | None:
    after = bisect_right(chains, at.start, key=lambda chain: chain.span.start)
    chain = chains[after - 1] if after else None
    while chain and not chain.span.holds(at):
        chain = chain.parent[0] if chain.parent else None
    return chain
