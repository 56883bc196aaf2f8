"""The variables of Make, the shell or CMake, each standing for all its values at once.

Nothing is expanded, for a long variable that many commands use would be copied for each. A caller
asks whether some words pass a `Test`, and the answer is kept with each variable on the way.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from porter.buildfiles.graphs import Search, reachable

# A test such as "has the word nvcc": `test(a + b)` must be `test(a) or test(b)`, so that variables
# are tested one by one. Answers are kept under the test itself, so make each one once.
Test = Callable[[Sequence[str]], object]


def any_word(pattern: str) -> Test:
    """A test for a word that matches `pattern` from its start."""
    matches = re.compile(pattern, re.S).match
    return lambda texts: any(map(matches, texts))


class Words:
    """Words, and the variables that they refer to. `earlier` are more words, from another file."""

    def __init__(
        self, texts: Sequence[str], references: Iterable[str], earlier: "Words | None" = None
    ) -> None:
        self.texts, self._earlier = texts, earlier
        self.references: frozenset[str] = frozenset(references)
        if earlier:
            self.references |= earlier.references
        self._answers: dict[Test, bool] = {}

    def all_texts(self) -> Iterator[str]:
        words: Words | None = self
        while words:
            yield from words.texts
            words = words._earlier

    def passes(self, test: Test) -> bool:
        """Without a look into the variables."""
        unasked = []
        words: Words | None = self
        while words and test not in words._answers:
            unasked.append(words)
            words = words._earlier
        answer = bool(words and words._answers[test])
        for words in reversed(unasked):
            answer = words._answers[test] = answer or bool(test(words.texts))
        return answer


class Variables:
    """`outer` are those of other files, which `own` add to. Many `Variables` may share them."""

    def __init__(self, own: Mapping[str, Words], outer: "Variables | None" = None) -> None:
        self._outer = outer
        self._own = {
            name: Words(words.texts, words.references, outer.get(name)) if outer else words
            for name, words in own.items()
        }
        self._searches: dict[Test, Search[str]] = {}
        self._ways_to: dict[frozenset[str], Search[str]] = {}

    def get(self, name: str) -> Words | None:
        return self._own.get(name) or (self._outer.get(name) if self._outer else None)

    def joined(self) -> "Variables":
        """The same with no `outer`, so that it can be another's."""
        if not self._outer or not self._own:
            return self._outer or self
        joined = Variables({})
        joined._own = self._outer._own | self._own
        joined._referred_to = self._outer._referred_to | self._referred_to
        return joined

    def has(self, words: Words, test: Test, only_where: Test | None = None) -> bool:
        """Whether the words, or those of a variable that they lead to, pass the test.

        A variable that nothing sets stands for itself. A test that is made for one file should come
        with `only_where`, a wider one for all files, to spare it the variables that fail that.
        """
        return words.passes(test) or any(map(self._search(test, only_where), words.references))

    def _search(self, test: Test, only_where: Test | None) -> Search[str]:
        def may_pass(name: str) -> bool:
            return not only_where or self._search(only_where, None)(name)

        def passes(name: str) -> object:
            if not may_pass(name):
                return False
            if self._outer and self.is_inherited(name):
                return self._outer._search(test, only_where)(name)
            words = self.get(name)
            return words.passes(test) if words else test([f"${{{name}}}"])

        if test not in self._searches:
            self._searches[test] = Search(
                passes, lambda name: self.successors(name) if may_pass(name) else ()
            )
        return self._searches[test]

    def reached(self, names: Iterable[str]) -> set[str]:
        """The variables that `names` lead to. Inherited ones may be missing."""
        return reachable(names, self.successors)

    def successors(self, name: str) -> Iterable[str]:
        """The variables that one refers to; none if it is inherited."""
        words = None if self.is_inherited(name) else self.get(name)
        return words.references if words else ()

    def is_inherited(self, name: str) -> bool:
        """Whether nothing in `own` bears on the variable, so that `outer` can answer for it."""
        return bool(self._outer) and name not in self._own and not self._leads_to_own(name)

    @cached_property
    def _leads_to_own(self) -> Search[str]:
        outer = self._outer
        assert outer
        names = outer._referred_to & frozenset(self._own)
        if names not in outer._ways_to:
            outer._ways_to[names] = Search(names.__contains__, outer.successors)
        return outer._ways_to[names]

    @cached_property
    def _referred_to(self) -> frozenset[str]:
        return frozenset().union(*(words.references for words in self._own.values()))
