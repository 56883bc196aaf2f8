"""The rules. Every module under this package is found, and each `@rule` in it is run.

A rule is a pure function of a `Unit` that yields changes, claims and remarks. Rules run by
stage, then by name, and a rule does not see names that an earlier one replaced or claimed.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from porter.languages import Language
from porter.model import Outcome
from porter.unit import Unit

Check = Callable[[Unit], Iterable[Outcome]]


class Stage(IntEnum):
    EARLY = 10
    NORMAL = 20
    TABLES = 30
    LATE = 40


class Rule(NamedTuple):
    name: str
    check: Check
    triggers: frozenset[str]
    languages: tuple[Language, ...]
    stage: int


_RULES: list[Rule] = []


def rule(
    *triggers: str, languages: tuple[Language, ...] = ("cuda",), stage: int = Stage.NORMAL
) -> Callable[[Check], Check]:
    """Registers a rule. With `triggers`, it runs only on code that holds one of those words.

    In a HIP file only its remarks count: porter never edits HIP.
    """

    def register(check: Check) -> Check:
        name = f"{check.__module__.removeprefix('porter.rules.')}.{check.__name__}"
        _RULES.append(Rule(name, check, frozenset(triggers), languages, stage))
        return check

    return register


def modules_under(package: str, folder: Path) -> Iterator[ModuleType]:
    for file in sorted(folder.rglob("*.py")):
        parts = file.relative_to(folder).with_suffix("").parts
        if parts[-1] != "__main__":
            yield import_module(".".join([package, *parts]).removesuffix(".__init__"))


@cache
def all_rules() -> list[Rule]:
    list(modules_under(__name__, Path(__file__).parent))
    return sorted(_RULES, key=lambda rule: (rule.stage, rule.name))
