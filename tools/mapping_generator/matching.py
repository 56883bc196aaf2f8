"""Finding the HIP declaration that a CUDA declaration corresponds to."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tools.mapping_generator.curated import SPELLINGS
from tools.mapping_generator.declarations import Declaration, Declarations

_VERSION = re.compile(r"_v\d$")
_SUFFIX = re.compile(r"(?:_(?:st|enum|t))+$")


def loose_key(name: str) -> str:
    """What `HIP_STREAM_NON_BLOCKING` and `hipStreamNonBlocking` have in common."""
    return _SUFFIX.sub("", name).replace("_", "").lower()


class Matcher:
    def __init__(self, cuda: Declarations, hip: Declarations) -> None:
        self.cuda, self.hip = cuda, hip
        self.spellings = [(re.compile(row.pattern), row.spelling) for row in SPELLINGS]
        self.by_loose_key: dict[str, list[str]] = defaultdict(list)
        # A typedef, which C can name without `struct` or `enum`, comes before a tag.
        for name in sorted(hip, key=lambda name: (not name.endswith("_t"), len(name), name)):
            if name.lower().startswith("hip") and "::" not in name:
                self.by_loose_key[loose_key(name)].append(name)
        self.typedefs: dict[str, list[str]] = defaultdict(list)
        for name in sorted(cuda, key=len):
            if cuda[name].kind == "type":
                self.typedefs[cuda[name].canonical.rstrip(" *")].append(name)

    def match(self, name: str) -> str | None:
        if name.endswith(("_st", "_enum", "_union", "Context")) and (tag := self._tag(name)):
            return tag
        return self._by_spelling(name) or self._tag(name)

    def _by_spelling(self, name: str) -> str | None:
        meaning = self.cuda.resolved(name)
        return next((each for each in self._candidates(name) if self._fits(each, meaning)), None)

    def _candidates(self, name: str) -> Iterator[str]:
        for pattern, spelling in self.spellings:
            if found := pattern.fullmatch(_VERSION.sub("", name)):
                yield (spelled := found.expand(spelling))
                yield from self.by_loose_key.get(loose_key(spelled), [])

    def _tag(self, name: str) -> str | None:
        """For `CUstream_st`, the struct behind whatever `CUstream` becomes."""
        for typedef in self.typedefs.get(name, []):
            if typedef != name and (twin := self._by_spelling(typedef)):
                ours, theirs = self.cuda[typedef].canonical, self.hip.resolved(twin).canonical
                tag = theirs.removeprefix("const ").rstrip(" *")
                if ours.count("*") == theirs.count("*") and tag in self.hip:
                    return tag
        return None

    def _fits(self, candidate: str, meaning: Declaration) -> bool:
        if candidate not in self.hip:
            return False
        twin = self.hip.resolved(candidate)
        if meaning.canonical == meaning.name and twin.canonical.endswith("*"):
            return False  # a struct is not its handle
        kinds = {twin.kind, meaning.kind}
        return len(kinds) == 1 or "macro" in kinds or "::" in candidate
