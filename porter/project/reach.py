"""What each file leads to, directly or not, worked out once for all the files on the way."""

from collections.abc import Callable, Iterable, Iterator


class Reach:
    """A set of files is an integer, with a bit for each. `bit` gives what one file adds."""

    def __init__(self, bit: Callable[[str], int], step: Callable[[str], Iterable[str]]) -> None:
        self._bit, self._step = bit, step
        self._known: dict[str, int] = {}

    def of(self, path: str) -> int:
        """The file itself, and all that steps lead to from it."""
        if path not in self._known:
            self._search(path)
        return self._known[path]

    def _search(self, start: str) -> None:
        """Tarjan's search for files that lead to each other, which all reach the same."""
        unsettled: list[str] = []
        place: dict[str, int] = {}
        earliest: dict[str, int] = {}
        reached: dict[str, int] = {}
        trail: list[tuple[str, Iterator[str]]] = []

        def enter(path: str) -> None:
            place[path] = earliest[path] = len(unsettled)
            reached[path] = self._bit(path)
            unsettled.append(path)
            trail.append((path, iter(self._step(path))))

        enter(start)
        while trail:
            path, steps = trail[-1]
            for other in steps:
                if other in self._known:
                    reached[path] |= self._known[other]
                elif other in place:
                    earliest[path] = min(earliest[path], place[other])
                else:
                    enter(other)
                    break
            else:
                trail.pop()
                if earliest[path] == place[path]:
                    self._known.update(dict.fromkeys(unsettled[place[path] :], reached[path]))
                    del unsettled[place[path] :]
                if trail:
                    before = trail[-1][0]
                    reached[before] |= reached[path]
                    earliest[before] = min(earliest[before], earliest[path])
