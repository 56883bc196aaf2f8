"""Words of a command line as Make and the shell write them, and edits to lists of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from porter.model import Edit, Span

OPERATORS = frozenset({";", "&&", "||", "|", "&", "(", ")", "`", "\n"})
# No shell can be given a longer command, and variables that double could fill the memory.
LONGEST_VALUE = 200_000

# Most lines hold only plain words and references such as `$(CC)`.
_NEEDS_CARE = re.compile(r"""["'\\;&|`\n{]|(?<!\$)\(|\$\((?![\w.:=%]+\))""")
_SIMPLE = re.compile(r"\S+")
_GAP = re.compile(r"(?:[ \t\r\f\v]|\\\r?\n)*")
_PLAIN = re.compile(r"(?:[^\s\"'$\\;&|()`]+|\$\(\w+\)|\$\{\w+\}|\\[^\r\n]|(?<=>)&)*")
_OPERATOR = re.compile(r"&&|\|\||[;&|()`\n]")
_BRACKET = re.compile(r"[(){}]")
_QUOTED = {'"': re.compile(r'"(?:[^"\\]|\\.)*"', re.S), "'": re.compile(r"'[^']*'")}
_REFERENCE = re.compile(r"\$[({]?(?:call[ \t]+)?([A-Za-z_][\w.-]*(?=[):},])|[A-Za-z_]\w*)")


class Word(NamedTuple):
    start: int
    end: int
    text: str

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


def split_words(text: str, start: int, end: int) -> list[Word]:
    """Quotes and `$(...)` hold a word together. Each of the `OPERATORS` is a word."""
    is_paired = text.count("(", start, end) == text.count(")", start, end)
    if is_paired and not _NEEDS_CARE.search(text, start, end):
        return [Word(*word.span(), word[0]) for word in _SIMPLE.finditer(text, start, end)]
    words = []
    at = start
    while (at := _skip(_GAP, text, at, end)) < end:
        operator = _OPERATOR.match(text, at, end)
        stop = operator.end() if operator else max(_word_end(text, at, end), at + 1)
        words.append(Word(at, stop, text[at:stop]))
        at = stop
    return words


def _skip(pattern: re.Pattern[str], text: str, at: int, end: int) -> int:
    match = pattern.match(text, at, end)
    return match.end() if match else at


def _word_end(text: str, at: int, end: int) -> int:
    while (at := _skip(_PLAIN, text, at, end)) < end:
        if text[at] in _QUOTED:
            at = max(_skip(_QUOTED[text[at]], text, at, end), at + 1)
        elif text[at] != "$":
            break
        elif text.startswith(("(", "{"), at + 1, end):
            at = closing(text, at + 1, end)
        else:
            at += 1
    return at


def closing(text: str, opening: int, end: int) -> int:
    """The offset past the bracket that matches the one at `opening`; `end` if none does."""
    pair = "()" if text[opening] == "(" else "{}"
    depth = 0
    for bracket in _BRACKET.finditer(text, opening, end):
        if bracket[0] in pair:
            depth += 1 if bracket[0] == pair[0] else -1
            if not depth:
                return bracket.end()
    return end


def split_commands(words: Iterable[Word]) -> Iterator[list[Word]]:
    command: list[Word] = []
    for word in words:
        if word.text not in OPERATORS:
            command.append(word)
        elif command:
            yield command
            command = []
    if command:
        yield command


def references(text: str) -> list[str]:
    """The names of the variables that `text` mentions."""
    return _REFERENCE.findall(text) if "$" in text else []


def sole_reference(text: str) -> str | None:
    """The variable's name, if `text` is one reference, or `$$(NAME)` for `eval` to expand."""
    match = re.fullmatch(r'"?\$(?:\$*[({]([\w.-]+)(?:\[[@*]\]|:?[-=]\S*)?[)}]|(\w+))"?', text)
    return match and (match[1] or match[2])


def list_edits(text: str, words: Sequence[Word], new: dict[tuple[int, int], str]) -> list[Edit]:
    """Edits that give ranges of `words` new text. Words that vanish take their white space."""
    edits = []
    removed: list[list[int]] = []
    for (first, stop), replacement in sorted(new.items()):
        if replacement:
            edits.append(Edit(Span(words[first].start, words[stop - 1].end), replacement))
        elif removed and removed[-1][1] == first:
            removed[-1][1] = stop
        else:
            removed.append([first, stop])
    return edits + [Edit(_removal(text, words, first, stop), "") for first, stop in removed]


def _removal(text: str, words: Sequence[Word], first: int, stop: int) -> Span:
    start, end = words[first].start, words[stop - 1].end
    before = text[words[first - 1].end : start] if first else None
    after = text[end : words[stop].start] if stop < len(words) else None
    if before is None:
        return Span(start, end + len(after or ""))
    if after is not None and "\n" in before and "\n" not in after:
        return Span(start, end + len(after))
    if "#" in before:  # a comment between the words stays
        return Span(start, end)
    return Span(start - len(before), end)
