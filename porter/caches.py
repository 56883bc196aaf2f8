"""The three lifetimes of a cached result. Choose by what the result rests on.

| Decorator     | May rest on                                  | Lives as long as   |
|---------------|----------------------------------------------|--------------------|
| `per_source`  | The text of one file, and nothing else       | That `Source`      |
| `per_unit`    | Other files, the settings and frozen code    | One port of a file |
| `per_project` | Any file of the project                      | That `Project`     |

The first argument is what the result lives with. The others must be hashable.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple


class _Lifetime:
    def __init__(self) -> None:
        self.memo: dict[object, Any] = {}

    def forget_results(self) -> None:
        """Results often point back at their owner, so this also lets the owner go at once."""
        self.memo.clear()


class SourceLifetime(_Lifetime):
    pass


class UnitLifetime(_Lifetime):
    pass


class ProjectLifetime(_Lifetime):
    def forget_results_for(self, *arguments: object) -> None:
        """Lets go of what each `per_project` function gave for these arguments."""
        for function in _PER_PROJECT:
            self.memo.pop((function, *arguments), None)


T = TypeVar("T")
Key = TypeVarTuple("Key")
Owner = TypeVar("Owner", bound=_Lifetime)
AnySource = TypeVar("AnySource", bound=SourceLifetime)
AnyUnit = TypeVar("AnyUnit", bound=UnitLifetime)
AnyProject = TypeVar("AnyProject", bound=ProjectLifetime)

_MISSING = object()
_PER_PROJECT: list[object] = []


def per_source(function: Callable[[AnySource, *Key], T]) -> Callable[[AnySource, *Key], T]:
    return _cached(function)


def per_unit(function: Callable[[AnyUnit, *Key], T]) -> Callable[[AnyUnit, *Key], T]:
    return _cached(function)


def per_project(function: Callable[[AnyProject, *Key], T]) -> Callable[[AnyProject, *Key], T]:
    _PER_PROJECT.append(function)
    return _cached(function)


def _cached(function: Callable[[Owner, *Key], T]) -> Callable[[Owner, *Key], T]:
    @wraps(function)
    def cached(owner: Owner, *arguments: *Key) -> T:
        key = (function, *arguments)
        result: T = owner.memo.get(key, _MISSING)
        if result is _MISSING:
            result = owner.memo[key] = function(owner, *arguments)
        return result

    return cached
