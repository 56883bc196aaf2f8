"""The rules. Every module under this package is found, and each `@rule` in it is run.

A rule is a pure function of a `Unit` that yields changes, claims and remarks. Rules run by stage,
and a rule does not see names that an earlier one replaced or claimed. Within a stage, the order
must make no difference.
"""

import pkgutil
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from porter.languages import Language
from porter.model import Outcome
from porter.settings import Mode
from porter.unit import Unit

Check = Callable[[Unit], Iterable[Outcome]]


class Stage(IntEnum):
    """In the order in which they run. Insertions at one place are written in this order too."""

    # Freezes the branches that AMD never takes, so that no rule works on them.
    BRANCHES = auto()
    # Gives findings and includes for the code as it was written, and claims nothing.
    SURVEY = auto()
    # Claims the names that mean something else than they seem to, through a macro or an alias.
    CONTEXT = auto()
    # Rewrites the argument lists of calls. Being early, its cast of an argument goes around what
    # later stages insert there.
    CALLS = auto()
    # Rewrites one construct.
    CONSTRUCTS = auto()
    # Keeps warps at 32 threads, in whatever code the other rules have left.
    WARPS = auto()
    # Wraps whole expressions, in the form that the warp rules have given them.
    ARITHMETIC = auto()
    # Renames `cub::LaneId` as a whole, before its parts are looked up.
    QUALIFIED_NAMES = auto()
    TABLES = auto()
    # Deals with the names that no table renamed.
    LEFTOVERS = auto()


class Rule(NamedTuple):
    name: str
    check: Check
    triggers: frozenset[str]
    languages: tuple[Language, ...]
    stage: Stage
    mode: Mode | None = None
    for_shared_headers: bool = False

    def applies_to(self, unit: Unit) -> bool:
        if self.mode not in (None, unit.settings.mode):
            return False
        if self.triggers and self.triggers.isdisjoint(unit.source.names):
            return False
        is_shared = self.for_shared_headers and unit.language == "cpp" and unit.may_reach_nvcc
        return is_shared or unit.language in self.languages


_RULES: list[Rule] = []


def rule(
    *triggers: str,
    languages: tuple[Language, ...] = ("cuda",),
    stage: Stage = Stage.CONSTRUCTS,
    mode: Mode | None = None,
    for_shared_headers: bool = False,
) -> Callable[[Check], Check]:
    """Registers a rule. With `triggers`, it runs only on code that holds one of those words.

    In a HIP file only its remarks count: porter never edits HIP. A `mode` is for build
    files: a rule that edits C++ serves both, since the engine decides how its changes are written.
    With `for_shared_headers`, it also runs on plain C++ that a CUDA file includes.
    """

    def register(check: Check) -> Check:
        when = frozenset(triggers), languages, stage, mode, for_shared_headers
        _RULES.append(Rule(check.__name__, check, *when))
        return check

    return register


def modules_under(package: ModuleType) -> Iterator[ModuleType]:
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return (import_module(module.name) for module in found)


@cache
def all_rules() -> list[Rule]:
    list(modules_under(import_module(__name__)))
    return sorted(_RULES, key=lambda rule: (rule.stage, rule.name))
