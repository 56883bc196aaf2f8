"""The answer of each guard of a file.

It is the program's base, unless that would stop the build or leave the program without a function.
"""

from collections.abc import Callable
from typing import NamedTuple

from porter.analysis.guards.base import base_of, program_of
from porter.analysis.guards.chains import Answer, Chain, chains_in, innermost
from porter.analysis.guards.conditions import conditions_of
from porter.analysis.guards.obstacles import calls_in
from porter.analysis.guards.profiles import AXES, Profile, preferred
from porter.caches import per_source, per_unit
from porter.model import Span
from porter.semantic.bindings import bindings_in
from porter.syntax.directives import Branch, Macro
from porter.syntax.expressions import integer
from porter.syntax.masking import words
from porter.syntax.source import Source
from porter.unit import Unit


class _Place(NamedTuple):
    """Where a name is used or defined, and the innermost guard around that."""

    at: Span
    chain: Chain | None


class _Round:
    """One round of answers, each worked out when it is asked for."""

    def __init__(self, decide: Callable[[Chain], Answer]) -> None:
        self._decide = decide
        self._answers: dict[Chain, Answer] = {}
        self._live: dict[Chain, set[Branch | None]] = {}

    def answer(self, chain: Chain) -> Answer:
        if chain not in self._answers:
            self._answers[chain] = self._decide(chain)
        return self._answers[chain]

    def live(self, chain: Chain) -> set[Branch | None]:
        """The branches that are compiled."""
        if chain not in self._live:
            is_reached = not chain.parent or chain.parent[1] in self.live(chain.parent[0])
            self._live[chain] = chain.compiled(self.answer(chain)) if is_reached else set()
        return self._live[chain]

    def is_live(self, place: _Place) -> bool:
        at, chain = place
        if not chain:
            return True
        branch = chain.branch_at(at.start)
        return branch.body.holds(at) and branch in self.live(chain)


class Plan:
    """`base` answers every guard that has no reason to depart from it.

    Other files' guards are looked at only where they use or define what one of these defines.
    """

    def __init__(self, unit: Unit) -> None:
        self.project, self._program = unit.project, program_of(unit.files)
        self.conditions = conditions_of(unit.project, unit.path)
        self.chains = chains_in(unit.source, unit.project)
        self.base = base_of(self._program)
        self._by_base = _Round(lambda _: Answer.of(self.base))
        self._without_gaps = _Round(self._close_gap)
        self._final = _Round(lambda chain: self._settle_host_pass(chain, self._keep_names(chain)))
        self.answer, self.live = self._final.answer, self._final.live
        self._borrowed: dict[Chain, list[Macro]] = {}
        self._places: dict[tuple[object, str], list[_Place]] = {}

    def _alternatives(self) -> list[Profile]:
        return [*(p for axis in reversed(AXES) for p in self.base.along(axis)), preferred()]

    def _close_gap(self, chain: Chain) -> Answer:
        answer = Answer.of(self.base)
        if chain.has_gap(self.base) and not self._is_unused_helper(chain):
            best = min(self._alternatives(), key=chain.cost)
            if not chain.has_gap(best):
                answer = Answer.of(best)
        elif self._has_no_fallback(chain):
            answer = Answer.of(preferred())
        if chain.obstacle(answer.device) and chain.source.function_at(chain.span.start):
            # `#ifdef __CUDA_ARCH__` often has plain C++ on its other side.
            plain = self.base.in_pass("c++")
            if all(map(chain.obstacles.is_portable, chain.taken(plain))) and not chain.cost(plain):
                answer = Answer(plain, plain)
        return answer

    def _has_no_fallback(self, chain: Chain) -> bool:
        """Whether the base would drop calls that AMD can make, and that no other guard bears on."""
        source, newest = chain.source, chain.taken(preferred())
        if chain.taken(self.base) == newest or chain.cost(preferred()):
            return False
        function = source.function_at(chain.span.start)
        if not function or not all(map(chain.obstacles.does_nothing, chain.taken(self.base))):
            return False
        others = (c for c in chains_in(source, self.project) if function.span.holds(c.span))
        if any(c is not chain and c.taken(self.base) != c.taken(preferred()) for c in others):
            return False
        code = " ".join(source.code_of(branch.body) for branch in newest if branch)
        declared = (self._found(_declarations, name) for name in set(words(code)))
        return bool(calls_in(code)) and not any(
            self._is_left_out(places, chain) for places in declared
        )

    def _is_left_out(self, declarations: list[_Place], user: Chain) -> bool:
        outside = [place for place in declarations if place.chain is not user]
        return bool(outside) and not any(map(self._by_base.is_live, outside))

    def _is_unused_helper(self, chain: Chain) -> bool:
        """Whether the chain is in a function that only dead branches call."""
        function = chain.source.function_at(chain.span.start)
        uses = self._found(_uses, function.name) if function else []
        return bool(uses) and not any(map(self._by_base.is_live, uses))

    def _keep_names(self, chain: Chain) -> Answer:
        """Takes the branch that defines what live code uses and nothing else supplies."""
        answer = self._without_gaps.answer(chain)
        names = {name for branch in chain.branches for name in chain.obstacles.defined_in(branch)}
        wanted = {
            name
            for name in names - chain.defined(answer.device)
            if not chain.obstacles.is_supplied(name)
            and any(self._is_live(use, chain) for use in self._found(_uses, name))
            and not self._is_defined_elsewhere(name, chain)
        }
        fitting = (p for p in self._alternatives() if wanted <= chain.defined(p))
        best = min(fitting, key=chain.cost, default=None) if wanted else None
        if best and (constants := _constants_of_polyfill(chain, best, wanted)):
            self._borrowed[chain] = constants
            return answer
        return Answer.of(best) if best else answer

    def borrowed(self, chain: Chain) -> list[Macro]:
        """The constants that live code needs from a branch that AMD must not take as a whole."""
        self.answer(chain)
        return self._borrowed.get(chain, [])

    def _is_defined_elsewhere(self, name: str, chain: Chain) -> bool:
        return any(
            self._is_live(place, chain)
            for place in self._found(_definitions, name)
            if not (
                place.chain and place.chain.source is chain.source and chain.span.holds(place.at)
            )
        )

    def _is_live(self, place: _Place, asker: Chain) -> bool:
        """Chains decide in order, so that two never both step in to define one name."""
        has_decided = place.chain and place.chain.precedes(asker)
        return (self._final if has_decided else self._without_gaps).is_live(place)

    def _settle_host_pass(self, chain: Chain, answer: Answer) -> Answer:
        """clang compiles device code in the host pass too, so that side must also build."""
        device, host = answer
        if chain.taken(device) == chain.taken(host) or not chain.varies("arch", device):
            return answer
        obstacles = chain.obstacles
        absent = chain.defined(device) - chain.defined(host)
        if (
            chain.obstacle(host)
            or any(obstacles.refuses(b) or obstacles.is_polyfill(b) for b in chain.taken(host))
            or any(not use.chain for name in absent for use in self._found(_uses, name))
        ):
            return Answer(device, device)
        return answer

    def _found(self, find: Callable[[Source, str], list[Span]], name: str) -> list[_Place]:
        """In the whole program, in the order in which chains decide."""
        if (find, name) not in self._places:
            holders = sorted(self._program.holding(name).where(find, name), key=lambda s: s.path)
            self._places[find, name] = [
                _Place(at, innermost(chains_in(source, self.project), at))
                for source in holders
                for at in find(source, name)
            ]
        return self._places[find, name]


def _constants_of_polyfill(chain: Chain, profile: Profile, wanted: set[str]) -> list[Macro]:
    """The wanted names' macros, if all are numbers in a branch that also defines what HIP has."""
    polyfills = [b for b in chain.taken(profile) if b and chain.obstacles.is_polyfill(b)]
    macros = [
        macro
        for name in sorted(wanted)
        for macro in chain.source.macros.get(name, ())
        if any(b.body.holds(macro.body) for b in polyfills)
        and integer(macro.text.strip()) is not None
    ]
    return macros if len(macros) == len(wanted) else []


@per_unit
def plan_for(unit: Unit) -> Plan:
    return Plan(unit)


@per_source
def _definitions(source: Source, name: str) -> list[Span]:
    macros = [Span(m.name_at, m.name_at + len(name)) for m in source.macros.get(name, [])]
    functions = [f.name_span for f in source.functions_by_name.get(name, []) if f.body]
    return sorted(macros + functions)


def _declarations(source: Source, name: str) -> list[Span]:
    return [binding.at for binding in bindings_in(source, name)]


@per_source
def _uses(source: Source, name: str) -> list[Span]:
    """Those of a function or a macro."""
    named = {f.name_span for f in source.functions_by_name.get(name, [])}
    named.update(_definitions(source, name))
    places = ((at, source.directive_at(at.start)) for at in source.occurrences(name))
    return [at for at, line in places if at not in named and (not line or line.name == "define")]
